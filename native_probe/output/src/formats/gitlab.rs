//! Results as GitLab's Code Quality report.

use serde_json::{Value, json};
use syn_core::base::printable::escape;
use syn_core::report::finding::Severity;
use syn_core::report::result::Detail;

use crate::json;
use crate::view::{Format, View};

pub static FORMAT: Format = Format {
    name: "gitlab",
    about: "A Code Quality report for GitLab",
    write: |out, result, view| {
        json::write(out, &Value::from_iter(result.findings.iter().map(|it| issue(it, view))))
    },
};

fn issue(detail: &Detail, view: View) -> Value {
    let severity = match detail.severity {
        _ if detail.denies => "blocker",
        Severity::Warn if !detail.accepted => "minor",
        _ => "info",
    };
    json!({
        "check_name": detail.code.name,
        "description": escape(&detail.place.message),
        "fingerprint": detail.fingerprint,
        "severity": severity,
        "location": {"path": view.in_repository(&detail.place), "lines": {"begin": detail.place.line.unwrap_or(1)}},
    })
}
