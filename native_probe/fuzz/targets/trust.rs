//! Trust files and witnesses. A trust file keeps its pin and its meaning when it is written again,
//! and no witness but the fixture's own carries that key's signature.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use serde_json::json;
use syn_core::base::json;
use syn_core::model::workspace::memory::Memory;
use syn_fuzz::{assert_printable, fixture, now, use_one_thread};
use syn_ledger::replay::{Pins, Replay};
use syn_ledger::signature::Key;
use syn_ledger::state::{self, Evidence, Profile};
use syn_ledger::store::Ledger;
use syn_ledger::trust::{PinnedTrust, Trust};
use syn_ledger::witness::Witness;

static WORKSPACE: LazyLock<(Ledger, Memory)> = LazyLock::new(fixture::load);
static WITNESS_KEY: LazyLock<Key> =
    LazyLock::new(|| str::from_utf8(&fixture::read("witness.pub")).unwrap().parse().unwrap());
static WITNESSES: LazyLock<[Witness; 2]> = LazyLock::new(|| {
    ["witness.json", "audit-witness.json"].map(|name| Witness::parse(&fixture::read(name)).unwrap())
});

fn trust(bytes: &[u8]) {
    let (trust, pin) = match Trust::parse(bytes) {
        Ok(read) => read,
        Err(why) => return assert_printable(&why),
    };
    let canonical = json::canonical(&json::parse(bytes).unwrap());
    assert_eq!(Trust::parse(&canonical).unwrap().1, pin);
    let (again, _) = Trust::parse(&json::canonical(&trust)).unwrap();
    assert_eq!((again.expires.first(), json!(again)), (trust.expires.first(), json!(trust)));

    let (ledger, memory) = &*WORKSPACE;
    let pinned = PinnedTrust::new(bytes, &pin.to_string());
    let evidence = Evidence { trust: Some(pinned), ..Evidence::default() };
    let state = state::verify(ledger, memory, Profile::StrictTeam, &evidence, None, now());
    let is_fresh = state.surfaces["trust_freshness"].status.satisfies();
    assert!(!(is_fresh && trust.has_expired(now())), "{state:?}");
}

fn witness(bytes: &[u8]) {
    let witness = match Witness::parse(bytes) {
        Ok(witness) => witness,
        Err(why) => return assert_printable(&why),
    };
    let is_genuine = WITNESSES.iter().any(|own| json!(own.statement) == json!(witness.statement));
    assert!(is_genuine || !witness.is_signed_by(&WITNESS_KEY), "{witness:?}");
    let covered = witness.statement.check(&Replay::new(&WORKSPACE.0, &Pins::Given([].into())));
    assert!(covered.is_ok() || !is_genuine, "{covered:?}");
}

fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    trust(bytes);
    witness(bytes);
});
