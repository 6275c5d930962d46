//! Keeps a call's threads and panics from reaching the host.
//!
//! Rayon's global pool would not survive `fork`: the child would wait for threads that it does not
//! have. So each call has a pool of its own, whose threads have ended when it returns.

use std::cell::OnceCell;
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once, OnceLock};
use std::thread::{self, JoinHandle};

use rayon::ThreadPoolBuilder;

use crate::response::Failure;

/// Every call pays for starting them.
const MOST_THREADS: usize = 8;

/// What `syn` has on its main thread, whatever the host gave to the calling one.
const STACK_BYTES: usize = 8 << 20;

/// Where a call first panicked. The message is left out, since it may quote a document.
type PanicSite = Arc<OnceLock<String>>;

thread_local! {
    /// Set on the threads of a call, and on no others.
    static PANIC_SITE: OnceCell<PanicSite> = const { OnceCell::new() };
}

pub fn run<T: Send>(work: impl FnOnce() -> Result<T, Failure> + Send) -> Result<T, Failure> {
    let (site, mut threads) = (PanicSite::default(), Vec::new());
    // Whatever a panic leaves half done belongs to this call alone, and is dropped with it.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| in_pool(work, &site, &mut threads)));
    for thread in threads {
        let _ = thread.join(); // Rayon has passed any panic on to `outcome`.
    }
    outcome.unwrap_or_else(|_| {
        let site = site.get().map_or("an unknown place", String::as_str);
        Err(Failure::internal(format_args!(
            "internal error at {site}; nothing was verified. Please report this."
        )))
    })
}

fn in_pool<T: Send>(
    work: impl FnOnce() -> Result<T, Failure> + Send,
    site: &PanicSite,
    threads: &mut Vec<JoinHandle<()>>,
) -> Result<T, Failure> {
    record_panics_silently();
    let pool = ThreadPoolBuilder::new()
        .num_threads(thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS))
        .spawn_handler(|worker| {
            let site = site.clone();
            threads.push(thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
                PANIC_SITE.with(|ours| drop(ours.set(site)));
                worker.run();
            })?);
            Ok(())
        })
        .build()
        .map_err(|error| Failure::internal(format_args!("cannot start a thread: {error}")))?;
    pool.install(work)
}

/// The hook is that of this library's own copy of `std`, so a host written in Rust keeps its own.
fn record_panics_silently() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let elsewhere = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            match PANIC_SITE.try_with(|site| site.get().cloned()) {
                Ok(Some(site)) => {
                    site.get_or_init(|| {
                        panic.location().map(|at| at.to_string()).unwrap_or_default()
                    });
                }
                _ => elsewhere(panic),
            }
        }));
    });
}
