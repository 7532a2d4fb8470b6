//! Builds the C library with CMake, and links it statically.

use std::env;
use std::fs;
use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=c");
    for variable in ["CUDAARCHS", "CUDACXX", "DOCS_RS"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    if env::var_os("DOCS_RS").is_some() {
        return; // documentation links nothing
    }

    let cuda = cfg!(feature = "cuda");
    // Some provers are faster with `-C no-vectorize-loops`, which must not reach the kernels.
    let mut compiler = cc::Build::new();
    compiler.inherit_rustflags(false);
    let build = cmake::Config::new("c")
        .init_c_cfg(compiler.clone())
        .init_cxx_cfg(compiler)
        .profile("Release") // even for `cargo test`: unoptimised kernels are of no use
        .define("GOLDLEAF_CLI", "OFF")
        .define("GOLDLEAF_CUDA", if cuda { "ON" } else { "OFF" })
        .build_target("goldleaf_static")
        .build()
        .join("build");
    link_static(&build, "goldleaf");
    println!("cargo::rustc-link-lib=pthread");
    if cuda {
        link_cuda_runtime(&build);
    }
}

fn link_static(directory: &Path, name: &str) {
    println!("cargo::rustc-link-search=native={}", directory.display());
    println!("cargo::rustc-link-lib=static={name}");
}

/// Links the runtime of the toolkit that CMake chose.
fn link_cuda_runtime(build: &Path) {
    let cache = fs::read_to_string(build.join("CMakeCache.txt")).expect("CMake wrote no cache");
    let runtime = cache
        .lines()
        .find_map(|line| line.strip_prefix("GOLDLEAF_CUDART:FILEPATH="))
        .expect("CMake found no CUDA runtime");
    // A copy, because the toolkit's directory may hold a libgcc_s that must not be searched.
    fs::copy(runtime, build.join("libcudart_static.a")).expect("cannot copy the CUDA runtime");
    link_static(build, "cudart_static");
    println!("cargo::rustc-link-lib=dl");
    println!("cargo::rustc-link-lib=rt");
}
