//! Times goldleaf and this build of the peers on one job at a time, alternating them.

mod contender;
mod goldleaf;
mod transforms;
mod trees;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use contender::{Contender, SEED};
use goldleaf::Goldleaf;
use goldleaf_peers::Matrix;
use goldleaf_peers::hash::Hash;

const USAGE: &str = "\
usage: peers [--library libgoldleaf.so] [--isa auto] [--threads 1] [--repetitions 5] [--peer NAME] JOB...

Prints a line of JSON for each of a job's peers, with the median times. Without --library, it times
the peers alone. --isa is goldleaf's; the peers' was fixed when this program was built.

jobs: commit/CONVENTION/HASH/ROWSxCOLUMNSxBLOWUP  lde/ROWSxCOLUMNSxBLOWUP  ntt/ROWSxCOLUMNS
      merge/rp64  merge/rpo  merge/rpx (32768 merges each)  merkle/blake3/LEAVES";
const MERGES: usize = 32768;

struct Settings {
    goldleaf: Option<Goldleaf>,
    isa: String,
    threads: u32,
    repetitions: usize,
    peer: Option<String>,
}

fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    (seconds[(seconds.len() - 1) / 2] + seconds[seconds.len() / 2]) / 2.0
}

/// Every run of every contender must give the same output.
fn race(settings: &Settings, job: &str, mut contenders: Vec<Contender>) -> Result<(), String> {
    if let Some(peer) = &settings.peer {
        contenders.retain(|contender| [Contender::OURS, peer].contains(&contender.name.as_str()));
        if contenders.iter().all(|contender| contender.name == Contender::OURS) {
            return Err(format!("{job} has no peer named {peer}"));
        }
    }
    for contender in contenders.iter_mut().filter(|contender| contender.warms_up) {
        (contender.run)();
    }
    let mut seconds = vec![Vec::new(); contenders.len()];
    let mut first = None;
    for _ in 0..settings.repetitions {
        for (contender, seconds) in contenders.iter_mut().zip(&mut seconds) {
            let (output, time) = (contender.run)();
            let (expected, name) = first.get_or_insert((output, contender.name.clone()));
            if output != *expected {
                return Err(format!("{job}: the outputs of {name} and {} differ", contender.name));
            }
            seconds.push(time.as_secs_f64());
        }
    }
    let mut results = contenders.iter().zip(seconds.into_iter().map(median));
    let ours = match settings.goldleaf {
        Some(_) => results.next().expect("goldleaf is first").1.to_string(),
        None => "null".into(),
    };
    for (Contender { name, .. }, seconds) in results {
        let Settings { isa, threads, .. } = settings;
        print!(r#"{{"job": "{job}", "isa": "{isa}", "threads": {threads}, "peer": "{name}", "#);
        println!(r#""peer_seconds": {seconds}, "seconds": {ours}}}"#);
    }
    Ok(())
}

/// Positive numbers between x's. All but the second, a number of columns, are powers of two.
fn shape<const N: usize>(text: &str) -> Option<[usize; N]> {
    let numbers: Vec<usize> = text.split('x').map(|n| n.parse().ok()).collect::<Option<_>>()?;
    let valid = |(i, n): (usize, &usize)| if i == 1 { *n > 0 } else { n.is_power_of_two() };
    numbers.iter().enumerate().all(valid).then(|| numbers.try_into().ok())?
}

/// None if there is no such job.
fn run_job(settings: &Settings, job: &str) -> Option<Result<(), String>> {
    let ours = settings.goldleaf.as_ref();
    let hash = |name| Hash::ALL.into_iter().find(|hash| hash.name() == name);
    let input;
    let contenders = match *job.split('/').collect::<Vec<_>>() {
        ["commit", convention, name, size] => {
            let [rows, columns, blowup] = shape(size)?;
            input = Matrix::random(rows, columns, SEED);
            match convention {
                "winterfell" => transforms::commit_winterfell(ours, hash(name)?, &input, blowup),
                "plonky3" => transforms::commit_plonky3(ours, hash(name)?, &input, blowup),
                _ => return None,
            }
        }
        ["lde", size] => {
            let [rows, columns, blowup] = shape(size)?;
            input = Matrix::random(rows, columns, SEED);
            transforms::lde(ours, &input, blowup)
        }
        ["ntt", size] => {
            let [rows, columns] = shape(size)?;
            input = Matrix::random(rows, columns, SEED);
            transforms::ntt(ours, &input)
        }
        ["merge", name] => trees::merge(ours, hash(name)?, &Matrix::random(2 * MERGES, 4, SEED))?,
        ["merkle", "blake3", size] => {
            let [leaves] = shape(size).filter(|&[leaves]| leaves > 1)?;
            trees::merkle(ours, &Matrix::random(leaves, 4, SEED))
        }
        _ => return None,
    };
    Some(race(settings, job, contenders))
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = pico_args::Arguments::from_env();
    let library: Option<PathBuf> = arguments.opt_value_from_str("--library")?;
    let isa: String = arguments.opt_value_from_str("--isa")?.unwrap_or("auto".into());
    let threads: u32 = arguments.opt_value_from_str("--threads")?.unwrap_or(1);
    let repetitions = arguments.opt_value_from_str("--repetitions")?.unwrap_or(5);
    let peer = arguments.opt_value_from_str("--peer")?;
    let jobs = arguments.finish();
    if jobs.is_empty() || threads == 0 || repetitions == 0 {
        return Err(USAGE.into());
    }
    if threads > 1 && !cfg!(feature = "parallel") {
        return Err("--threads needs a build with the feature `parallel`".into());
    }
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("RAYON_NUM_THREADS", threads.to_string()) };
    let goldleaf = library.map(|path| Goldleaf::load(&path, &isa, threads)).transpose()?;
    let settings = Settings { goldleaf, isa, threads, repetitions, peer };
    for job in jobs.iter().map(|job| job.to_string_lossy()) {
        run_job(&settings, &job).ok_or_else(|| format!("no such job: {job}\n{USAGE}"))??;
    }
    Ok(())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
