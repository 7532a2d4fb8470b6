//! goldleaf against the published provers. It is one program, since each would compile them anew.

mod api;
#[cfg(feature = "cuda")]
mod gpu;
mod plonky3;
mod random;
mod winterfell;

/// Runs `work` with the provers on one thread, where grinding always finds the same nonce.
fn on_one_thread<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    on_threads(1, work)
}

/// The provers use these threads if they were built with the feature `parallel`.
fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
