//! Ends the process on a signal as it would have ended anyway, but leaves no file or child.

use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::progress;

static SIGNALLED: AtomicBool = AtomicBool::new(false);

/// If the signals cannot be watched, they keep their usual effect.
pub fn watch() {
    let _ = std::thread::Builder::new().spawn(|| {
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
        for signal in &mut signals {
            SIGNALLED.store(true, Ordering::SeqCst);
            syn_workspace::scratch::abandon(|| {
                progress::interrupt();
                drop(emulate_default_handler(signal));
            });
        }
    });
}

/// Never returns after a signal, so that one which waited for a write still ends the process.
pub fn give_way() {
    while SIGNALLED.load(Ordering::SeqCst) {
        std::thread::park();
    }
}
