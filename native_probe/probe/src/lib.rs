//! The probe: `syn`'s verifier and rejection core behind a C ABI of three functions.
//!
//! It never writes, prints or unwinds, and keeps nothing between calls. All of its unsafe code is
//! in this file.

mod abi;
mod arguments;
mod isolation;
mod jsonc;
mod operations;
mod outline;
mod response;

#[cfg(test)]
mod generated;
#[cfg(test)]
mod tests;

use std::ffi::{CString, c_char};

pub use abi::MEMORY_CI_PROBE_ABI_VERSION;
use response::Failure;

/// The library's `MEMORY_CI_PROBE_ABI_VERSION`. If it is not the header's, call nothing else.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
pub extern "C" fn memory_ci_probe_abi_version() -> u32 {
    MEMORY_CI_PROBE_ABI_VERSION
}

/// Answers a JSON request with a JSON response, in UTF-8 and ending in NUL.
///
/// The response is never null: a request that is null or malformed gets an error. Give it to
/// `memory_ci_probe_free`. Any number of threads may call this at once.
///
/// # Safety
///
/// `request` is null, or points to `length` bytes that stay unchanged until the call returns.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memory_ci_probe_call(
    request: *const c_char,
    length: usize,
) -> *mut c_char {
    let outcome = if request.is_null() || isize::try_from(length).is_err() {
        Err(Failure::request("the request is null, or its length is impossible"))
    } else {
        // SAFETY: The pointer and the length are valid for a slice, and the caller vouches for
        // the bytes.
        let request = unsafe { std::slice::from_raw_parts(request.cast::<u8>(), length) };
        isolation::run(|| operations::answer(request))
    };
    response::encode(outcome).into_raw()
}

/// Releases a response. Null is ignored.
///
/// # Safety
///
/// `response` is null, or is a response that has been neither changed nor released.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memory_ci_probe_free(response: *mut c_char) {
    if !response.is_null() {
        // SAFETY: Every response comes from `CString::into_raw`.
        drop(unsafe { CString::from_raw(response) });
    }
}
