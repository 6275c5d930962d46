//! What the host is promised and Python cannot observe: no leak, and no trace of a panic.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::CStr;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::response::Failure;
use crate::{isolation, memory_ci_probe_call, memory_ci_probe_free};

static LIVE_ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: Each call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_ALLOCATIONS.fetch_add(1, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_ALLOCATIONS.fetch_sub(1, Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Runs the calling test again in a process of its own, where it does `body` and must be silent.
fn alone(body: impl FnOnce()) {
    const MARK: &str = "PROBE_TEST_RUNS_ALONE";
    if env::var_os(MARK).is_some() {
        return body();
    }
    let mut again = Command::new(env::current_exe().unwrap());
    again.args(["--exact", "--nocapture", thread::current().name().unwrap()]).env(MARK, "1");
    let output = again.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"));
}

fn call(request: &Value) -> Value {
    let request = request.to_string();
    // SAFETY: The request outlives the call, and the response is read before it is released.
    unsafe {
        let response = memory_ci_probe_call(request.as_ptr().cast(), request.len());
        let parsed = serde_json::from_slice(CStr::from_ptr(response).to_bytes());
        memory_ci_probe_free(response);
        parsed.unwrap()
    }
}

fn panic_on_a_second_thread() -> Result<(), Failure> {
    isolation::run(|| {
        rayon::broadcast(|_| panic!("the text of a document"));
        Ok(())
    })
}

#[test]
fn a_panic_is_an_error_that_names_its_place_and_prints_nothing() {
    alone(|| {
        let Err(Failure::Internal(message)) = panic_on_a_second_thread() else {
            panic!("the panic was not reported");
        };
        assert!(message.contains(file!()) && !message.contains("document"), "{message}");
        assert_eq!(isolation::run(|| Ok("still works")).unwrap(), "still works");
    });
}

#[test]
fn calls_leave_no_allocation_behind() {
    const ROUNDS: usize = 200;
    alone(|| {
        let folder = tempfile::tempdir().unwrap();
        let workspace = folder.path();
        let inverted = "- Moved [valid_from:: 2030-02-01] [valid_to:: 2030-01-01]\n";
        fs::write(workspace.join("AGENTS.md"), inverted).unwrap();
        let requests = [
            json!({"operation": "verify", "workspace": workspace}),
            json!({"operation": "state", "workspace": workspace, "profile": "strict-local"}),
            json!({"operation": "admit", "workspace": workspace, "proposal": "{}"}),
        ];
        let round = || {
            assert!(requests.iter().all(|request| call(request)["result"].is_object()));
            assert!(call(&json!({"operation": "none"}))["error"].is_object());
            assert!(panic_on_a_second_thread().is_err());
        };
        round(); // Tables that are built once are no leak.
        let before = LIVE_ALLOCATIONS.load(Relaxed);
        (0..ROUNDS).for_each(|_| round());
        // Rayon's queues free some memory a little late. A leak would be at least one each round.
        let growth = LIVE_ALLOCATIONS.load(Relaxed).saturating_sub(before);
        assert!(growth < ROUNDS / 2, "{growth} allocations remain after {ROUNDS} rounds");
    });
}
