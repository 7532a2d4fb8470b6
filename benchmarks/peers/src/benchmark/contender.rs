//! One side of a job.

use std::time::{Duration, Instant};

use goldleaf_peers::Digest;

pub const SEED: u64 = 1;

/// Does the job once. Gives the root or a hash of the whole output, and the time of the job alone.
pub type Run<'a> = Box<dyn FnMut() -> (Digest, Duration) + 'a>;

pub struct Contender<'a> {
    pub name: String,
    /// Whether a first run makes twiddles or touches memory that later runs reuse.
    pub warms_up: bool,
    pub run: Run<'a>,
}

impl<'a> Contender<'a> {
    pub const OURS: &'static str = "goldleaf";

    pub fn new(name: &str, run: impl FnMut() -> (Digest, Duration) + 'a) -> Self {
        Self { name: name.into(), warms_up: true, run: Box::new(run) }
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

pub fn fingerprint<T>(words: &[T], value: impl Fn(&T) -> u64) -> Digest {
    let mut hasher = blake3::Hasher::new();
    let mut buffer = [[0; 8]; 4096];
    for chunk in words.chunks(buffer.len()) {
        for (bytes, word) in buffer.iter_mut().zip(chunk) {
            *bytes = value(word).to_le_bytes();
        }
        hasher.update(buffer[..chunk.len()].as_flattened());
    }
    hasher.finalize().into()
}
