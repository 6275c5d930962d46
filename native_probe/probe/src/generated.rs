//! The header. This test fails when it is out of date, and `make generate` rewrites it.

use std::path::Path;

#[test]
fn header() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    expect_test::expect_file![folder.join("include/memory_ci_probe.h")]
        .assert_eq(std::str::from_utf8(&header).unwrap());
}
