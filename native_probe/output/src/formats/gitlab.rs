//! Results as GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};
use syn_core::audit;
use syn_core::base::printable::escape;
use syn_core::report::finding::Severity;
use syn_core::report::result::Detail;

use syn_core::verify::Verification;

use crate::json;
use crate::view::View;

pub fn write(out: &mut dyn Write, result: &Verification, view: View) -> io::Result<()> {
    json::write(out, &Value::from_iter(result.findings.iter().map(|it| issue(it, view))))
}

fn issue(detail: &Detail, view: View) -> Value {
    let severity = match detail.severity {
        _ if detail.denies => "blocker",
        Severity::Warn if !detail.accepted => "minor",
        _ => "info",
    };
    // GitLab has no related places, and a verdict is not to be read without its evidence.
    let evidence = detail.related.iter().filter(|_| detail.invariant == audit::report::CHECK.0);
    let description =
        evidence.fold(detail.place.message.clone(), |all, it| format!("{all} ({})", it.message));
    json!({
        "check_name": detail.code.name,
        "description": escape(&description),
        "fingerprint": detail.fingerprint,
        "severity": severity,
        "location": {"path": view.in_repository(&detail.place), "lines": {"begin": detail.place.line.unwrap_or(1)}},
    })
}
