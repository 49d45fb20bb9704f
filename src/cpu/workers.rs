//! The threads on which the kernels run.

use crate::{Error, Result};

/// Unoptimised, as in a host's debug build, the kernels' frames overflow the usual stack of 2 MiB.
const STACK_BYTES: usize = 16 << 20;

pub struct Workers {
    /// None if the caller's thread does the work.
    pool: Option<rayon::ThreadPool>,
}

impl Workers {
    /// A count of 0 takes one thread for each core.
    pub fn new(count: usize) -> Result<Self> {
        if cfg!(target_arch = "wasm32") {
            let refusal = || Error::invalid("threads", format!("a browser has 1, and {count} were asked for"));
            return (count <= 1).then_some(Self { pool: None }).ok_or_else(refusal);
        }
        let count = match count {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            count => count,
        };
        // A debug build cannot rely on the caller's stack, so it starts a thread even when it needs only one.
        if count == 1 && !cfg!(debug_assertions) {
            return Ok(Self { pool: None });
        }
        let builder = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES);
        let pool = builder.thread_name(|index| format!("sinew-{index}")).build();
        Ok(Self { pool: Some(pool.map_err(|error| Error::invalid("threads", error.to_string()))?) })
    }

    pub fn count(&self) -> usize {
        self.pool.as_ref().map_or(1, rayon::ThreadPool::current_num_threads)
    }

    /// Runs `work` where the kernels may run, and waits for it.
    pub fn run(&self, work: impl FnOnce() + Send) {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use std::hint::black_box;

    use super::*;

    /// Stands in for an unoptimised kernel, since the tests' own kernels are optimised.
    #[inline(never)]
    fn use_a_large_frame() {
        black_box(&mut [0u8; 4 << 20]);
    }

    #[test]
    fn one_thread_of_a_debug_build_has_a_large_stack() {
        let workers = Workers::new(1).unwrap();
        assert_eq!(workers.count(), 1);
        let caller = std::thread::Builder::new().stack_size(256 << 10);
        caller.spawn(move || workers.run(use_a_large_frame)).unwrap().join().unwrap();
    }
}
