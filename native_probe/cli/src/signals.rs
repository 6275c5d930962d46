//! Ends the process on a signal as it would have ended anyway, but leaves no file or child.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// If the signals cannot be watched, they keep their usual effect.
pub fn watch() {
    let _ = std::thread::Builder::new().spawn(|| {
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
        for signal in &mut signals {
            syn_workspace::scratch::abandon(|| drop(emulate_default_handler(signal)));
        }
    });
}
