//! `syn facts`

use std::io::{self, Write};

use serde::Serialize;
use syn_core::base::fold::comparable;
use syn_core::base::path::RepoPath;
use syn_core::base::printable::escape;
use syn_core::base::secrets::redact;
use syn_core::base::time::Moment;
use syn_core::model::facts::timeline::{self, Period};
use syn_core::report::result::PROTOCOL_VERSION;
use syn_core::syntax::fact::Unread;
use syn_output::layout::count;

use crate::arguments::Context;
use crate::failure::{Exit, Failure, require_readable};
use crate::messages::complain;

#[derive(clap::Args)]
pub struct Facts {
    /// Only facts about this key
    #[arg(long)]
    key: Option<String>,
    /// Only facts that held at this date or time
    #[arg(long, value_name = "DATE")]
    as_of: Option<Moment>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing<'a> {
    version: u32,
    facts: Vec<Listed<'a>>,
    /// Facts that might belong in the list, but whose validity could not be read.
    #[serde(rename = "unassessed")]
    not_checked: usize,
}

#[derive(Serialize)]
struct Listed<'a> {
    path: &'a RepoPath,
    line: u32,
    id: Option<&'a str>,
    key: Option<&'a str>,
    value: Option<String>,
    valid_from: Option<String>,
    valid_to: Option<String>,
}

impl Facts {
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
        let memory = context.workspace()?.memory([], None);
        require_readable(&memory)?;
        let key = self.key.as_deref().map(comparable);
        let mut periods = timeline::periods(memory.documents());
        periods.retain(|period| key.is_none() || period.fact.key.as_deref().map(comparable) == key);
        periods.retain(|period| self.as_of.is_none_or(|moment| period.holds.contains(moment)));
        periods.sort_by_cached_key(|period| {
            (period.fact.key.as_deref().map(comparable), period.holds.start)
        });

        let unread = memory.documents().flat_map(|document| &document.unread);
        let not_checked = unread.filter(|unread| **unread != Unread::Placeholder).count();
        let listing = Listing {
            version: PROTOCOL_VERSION,
            facts: periods.iter().map(Listed::from).collect(),
            not_checked,
        };
        if self.json {
            syn_output::json::write(out, &listing)?;
        } else {
            write_table(out, &listing.facts)?;
            if not_checked > 0 {
                complain(format_args!(
                    "{} could not be read; see `syn verify --deep`",
                    count(not_checked, "fact")
                ));
            }
        }
        Ok(Exit::Pass)
    }
}

impl<'a> From<&Period<'a>> for Listed<'a> {
    fn from(period: &Period<'a>) -> Self {
        Self {
            path: period.path,
            line: period.fact.line,
            id: period.fact.id.as_deref(),
            key: period.fact.key.as_deref(),
            value: period.fact.redacted_value(),
            valid_from: period.holds.start.map(|start| start.to_string()),
            valid_to: period.holds.end.map(|end| end.to_string()),
        }
    }
}

fn write_table(out: &mut dyn Write, facts: &[Listed]) -> io::Result<()> {
    if facts.is_empty() {
        return writeln!(out, "No facts match.");
    }
    // A secret is withheld before the columns are measured.
    let cell = |text: Option<&str>| escape(&redact(text.unwrap_or("-"))).into_owned();
    let rows = facts.iter().map(|fact| {
        let (from, to) = (fact.valid_from.as_deref(), fact.valid_to.as_deref());
        [
            cell(fact.key.or(fact.id)),
            cell(fact.value.as_deref()),
            cell(from),
            cell(to),
            format!("{}:{}", fact.path, fact.line),
        ]
    });
    let heading = ["KEY", "VALUE", "FROM", "TO", "SOURCE"].map(String::from);
    syn_output::layout::table(out, &[heading].into_iter().chain(rows).collect::<Vec<_>>())
}
