//! Entries, one to a line, added to a signed ledger. An entry has one spelling, and one that
//! nobody signed never passes for signed.

#![no_main]

use std::sync::{LazyLock, Mutex};

use libfuzzer_sys::fuzz_target;
use syn_core::base::digest::Digest;
use syn_core::base::json;
use syn_core::model::workspace::memory::Memory;
use syn_fuzz::{fixture, now, use_one_thread};
use syn_ledger::entry::Entry;
use syn_ledger::state::{self, Evidence, Profile};
use syn_ledger::store::{File, Ledger, Stored, entry_path};

/// Kept between inputs, since it remembers which signatures hold.
static WORKSPACE: LazyLock<Mutex<(Ledger, Memory)>> = LazyLock::new(|| fixture::load().into());
static EVIDENCE: LazyLock<Evidence> =
    LazyLock::new(|| Evidence { trust: Some(fixture::trust()), ..Evidence::default() });

fn stored(bytes: &[u8]) -> Option<(Digest, Stored)> {
    match File::parse(&entry_path(Digest::of(bytes)), Ok(bytes.into())) {
        File::Entry(id, stored) => Some((id, *stored)),
        _ => None,
    }
}

fn read(line: &[u8]) -> Option<(Digest, Stored)> {
    let as_written = stored(line);
    let Ok(value) = json::parse(line) else {
        assert!(as_written.is_none(), "an entry is not strict JSON");
        return None;
    };
    // Few mutations leave JSON canonical, so the others are given a second chance.
    let canonical = json::canonical(&value);
    assert!(as_written.is_none() || canonical == line, "an entry has a second spelling");
    let (id, stored) = as_written.or_else(|| stored(&canonical))?;
    let entry: Entry = json::decode_exactly(&json::parse(&canonical).unwrap()).unwrap();
    assert_eq!((&entry, entry.bytes()), (&stored.entry, canonical));
    Some((id, stored))
}

fn check(input: &[u8]) {
    let (ledger, memory) = &mut *WORKSPACE.lock().unwrap();
    let entries = input.split(|&byte| byte == b'\n').filter_map(read);
    let new: Vec<_> = entries.filter(|(id, _)| !ledger.entries.contains_key(id)).collect();
    let ids: Vec<Digest> = new.iter().map(|&(id, _)| id).collect();
    if new.is_empty() {
        return;
    }
    ledger.entries.extend(new);
    let state = state::verify(ledger, memory, Profile::StrictTeam, &EVIDENCE, None, now());
    assert!(!state.surfaces["receipts"].status.satisfies(), "{state:?}");
    assert!(!state.surfaces["identity"].status.satisfies(), "{state:?}");

    let pinned = Evidence { checkpoint: ids.last().copied(), ..Evidence::default() };
    state::verify(ledger, memory, Profile::Basic, &pinned, None, now());
    ledger.entries.retain(|id, _| !ids.contains(id));
}

fuzz_target!(init: use_one_thread(), |input: &[u8]| check(input));
