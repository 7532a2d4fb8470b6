//! The command line and the timing that the examples share.

use std::error::Error;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use goldleaf::{Context, ContextOptions, Device};

const USAGE: &str = "options: [--log-rows 14] [--columns 32] [--runs 5] [--device auto|cpu|cuda]";

pub struct Race {
    pub rows: usize,
    pub columns: usize,
    runs: usize,
}

impl Race {
    /// Also sets up the shared context, with as many threads as the stock prover has.
    pub fn from_arguments() -> Result<Self, Box<dyn Error>> {
        let mut arguments = pico_args::Arguments::from_env();
        let mut count = |name, default| -> Result<usize, pico_args::Error> {
            Ok(arguments.opt_value_from_str(name)?.map_or(default, NonZeroUsize::get))
        };
        let (log_rows, columns) = (count("--log-rows", 14)?, count("--columns", 32)?);
        let runs = count("--runs", 5)?;
        let device = match arguments.opt_value_from_str::<_, String>("--device")?.as_deref() {
            None | Some("auto") => Device::Auto,
            Some("cpu") => Device::Cpu,
            Some("cuda") => Device::Cuda,
            Some(_) => return Err(USAGE.into()),
        };
        if !arguments.finish().is_empty() {
            return Err(USAGE.into());
        }
        if !(6..=29).contains(&log_rows) || columns < 2 {
            return Err("--log-rows is from 6 to 29, and --columns at least 2".into());
        }

        let threads = if cfg!(feature = "parallel") { rayon::current_num_threads() } else { 1 };
        let options = ContextOptions { device, threads: threads.try_into()?, ..Default::default() };
        let context = Context::new(&options)?;
        let info = context.info();
        Context::set_shared(context);
        println!(
            "2^{log_rows} rows, {columns} columns, blowup 8; threads: {threads}; device: {device:?}, {} ({:?})",
            info.device_name, info.isa
        );
        Ok(Self { rows: 1 << log_rows, columns, runs })
    }

    /// Alternates the two provers, prints their median times, and returns their last proofs.
    /// With several runs, the median leaves out the first one's twiddles and start-up.
    pub fn run<T, A, B>(
        &self,
        name: &str,
        trace: impl Fn() -> T,
        stock: impl Fn(T) -> A,
        ours: impl Fn(T) -> B,
    ) -> (A, B) {
        let (mut stock_times, mut our_times) = (Vec::new(), Vec::new());
        let proofs = (0..self.runs)
            .map(|_| {
                (timed(&stock, trace(), &mut stock_times), timed(&ours, trace(), &mut our_times))
            })
            .reduce(|_, later| later);
        let (stock, ours) = (median(stock_times), median(our_times));
        println!("{name:<14} stock {stock:8.4} s   goldleaf {ours:8.4} s   {:5.2}x", stock / ours);
        proofs.expect("there is at least one run")
    }
}

fn timed<T, P>(prove: impl Fn(T) -> P, trace: T, times: &mut Vec<Duration>) -> P {
    let start = Instant::now();
    let proof = prove(trace);
    times.push(start.elapsed());
    proof
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64()
}
