//! Shows on a terminal that slow work is going on.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

/// Work that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Runs `work`, which must not print, with a spinner on stderr that is gone when it returns.
pub fn while_doing<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        // Dropping the sender, even in a panic, ends the spinner.
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let (start, spinner) = (Instant::now(), ProgressBar::new_spinner());
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if start.elapsed() >= PATIENCE {
                    spinner.tick();
                    spinner.set_message(format!("{doing} ({} s)", start.elapsed().as_secs()));
                }
            }
            if start.elapsed() >= PATIENCE {
                spinner.finish_and_clear();
            }
        });
        work()
    })
}
