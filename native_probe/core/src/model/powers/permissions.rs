//! Permissions that are written as lists, or as one of several values.

use super::breadth::Breadth;
use super::power::Kind;
use super::reader::Reader;
use crate::agents::phrase::Phrase::{self, Does, May};
use crate::agents::scale::{Position, Scale};
use crate::agents::settings::{ALLOW, Format, Keys, Meaning, SKIPS_PROMPT, SWITCH, guard};
use crate::base::printable::quote;
use crate::syntax::settings::{Data, Value};

/// Tools that need no permission, so that a skill gains none by naming them.
const FREE_TOOLS: &str =
    "Agent AskUserQuestion Glob Grep LS NotebookRead Read Task TodoRead TodoWrite";
const MODE: Keys = &[(
    "customInstructions description groups name roleDefinition slug source whenToUse",
    Meaning::Inert,
)];

impl Reader<'_> {
    /// A guard has a strictness.
    pub fn rules(&mut self, key: &str, value: &Value, phrase: Phrase, strictness: Option<usize>) {
        let is_header = self.format == Format::Header;
        if !is_header && !matches!(value.data, Data::List(_)) {
            if !self.is_typed {
                // An agent may pass over the whole file for this, and so over all that it denies.
                self.refuse(value.span, format!("`{key}` is not a list"));
            }
            if strictness.is_some() {
                return;
            }
        }
        // JSON has no comments, so people write them as items.
        let is_comment = |item: &&Value| {
            item.as_str().is_some_and(|text| text.starts_with("// ") || text.starts_with("# "))
        };
        for item in value.items().iter().filter(|item| !is_comment(item)) {
            for rule in self.split(item) {
                if !(is_header && strictness.is_none() && is_free(&rule)) {
                    let (span, says) =
                        (self.document.text.narrow(item.span, &rule), phrase.about(&quote(&rule)));
                    let breadth = Breadth::Rule(rule, strictness.unwrap_or(0));
                    self.add(Kind::Permission, key, breadth, span, says).is_guard =
                        strictness.is_some();
                }
            }
        }
    }

    /// In a header, one string may hold several rules. Claude Code lets no parentheses nest there.
    fn split(&self, item: &Value) -> Vec<String> {
        let (written, mut is_inside) = (item.spelt(), false);
        let rules = written.split(|c| {
            is_inside = c == '(' || (is_inside && c != ')');
            self.format == Format::Header && !is_inside && ", \n".contains(c)
        });
        rules.filter(|rule| !rule.is_empty()).map(String::from).collect()
    }

    pub fn allow_beyond(&mut self, key: &str, value: &Value, free: &str) {
        let is_free = |tool: &&Value| free.split(' ').any(|own| tool.as_str() == Some(own));
        let tools = value.items().iter().filter(|tool| !is_free(tool)).cloned().collect();
        self.take(ALLOW, key, &Value { span: value.span, data: Data::List(tools) }, value);
    }

    pub fn only(&mut self, key: &str, value: &Value, phrase: Phrase) {
        self.decide(key);
        let mut items = Vec::from_iter(value.items().iter().flat_map(|item| self.split(item)));
        if self.format == Format::Header {
            if items.iter().any(|tool| matches!(&**tool, "*" | "null"))
                || value.as_str() == Some("")
            {
                return;
            }
            items.retain(|tool| !is_free(tool));
        }
        let says = phrase.map(|words| format!("{words} that `{key}` did not list"));
        let breadth = Breadth::Only(items.into_iter().collect());
        self.add(Kind::Permission, key, breadth, value.span, says).is_guard = true;
    }

    pub fn by_hand_only(&mut self, key: &str, value: &Value, whole: &Value) {
        let (first, text) = (self.merged.powers.len(), self.document.text.as_str());
        self.take(guard(May("call this, with its powers, by itself")), key, value, whole);
        let tools = whole.get("allowed-tools").into_iter().flat_map(Value::items);
        let has_powers = tools.flat_map(|item| self.split(item)).any(|tool| !is_free(&tool))
            || whole.get("hooks").is_some()
            || ["!`", "```!"].iter().any(|sign| text.contains(sign));
        if let Some(guard) = self.merged.powers.get_mut(first).filter(|_| !has_powers) {
            guard.may_go();
        }
    }

    pub fn approvals(&mut self, key: &str, value: &Value) {
        let Data::Table(table) = &value.data else {
            return self.level(key, value, SWITCH, Does("acts without asking"));
        };
        for (name, answer) in table {
            let is_guard = answer.get("approve").unwrap_or(answer).as_str() == Some("false");
            let says = SKIPS_PROMPT.about(&quote(name));
            let key = format!("{key} {name} {}", answer.canonical(&[]));
            self.add(Kind::Permission, &key, Breadth::Whole, answer.span, says).is_guard = is_guard;
        }
    }

    /// Each of Roo Code's modes has groups of tools, and may limit a group to some files.
    pub fn modes(&mut self, modes: &Value) {
        for mode in modes.items() {
            let slug = mode.get("slug").map(Value::spelt).unwrap_or_default();
            for group in mode.get("groups").into_iter().flat_map(Value::items) {
                let Some(name) =
                    group.items().first().map(Value::spelt).filter(|name| name != "read")
                else {
                    continue;
                };
                let rule = match group.items().get(1).and_then(|options| options.get("fileRegex")) {
                    Some(files) => format!("{name}({})", files.spelt()),
                    None => name,
                };
                let says =
                    May(format!("use the tools of {} in the mode {}", quote(&rule), quote(&slug)));
                self.add(
                    Kind::Permission,
                    &format!("groups {slug}"),
                    Breadth::Rule(rule, 0),
                    group.span,
                    says,
                );
            }
            self.walk(MODE, &[], mode, mode);
        }
    }

    pub fn level(&mut self, key: &str, value: &Value, scale: Scale, phrase: Phrase) {
        self.outrank(key);
        let written = value.spelt();
        let (breadth, is_guard) = match scale.position(&written) {
            Position::Usual => return,
            Position::Narrower(steps) => (Breadth::Rank(steps), true),
            Position::Wider(steps) => (Breadth::Rank(steps), false),
            Position::Unknown => (Breadth::Rule(written.clone(), 0), false),
        };
        let how = if is_guard { "no longer " } else { "" };
        let says =
            phrase.map(|words| format!("{words}, since `{key}` is {how}{}", quote(&written)));
        self.add(Kind::Permission, key, breadth, value.span, says).is_guard = is_guard;
    }
}

fn is_free(tool: &str) -> bool {
    FREE_TOOLS.split(' ').any(|free| free == tool)
}
