//! The rules and variables of a Makefile, with their text.

use super::item::{Item, Kind};
use crate::base::slices::is_in;
use crate::syntax::source::UNKNOWN;

/// How deeply conditions nest and variables are expanded, and to how many bytes.
const MAX_DEPTH: usize = 8;
const MAX_BYTES: usize = 1 << 16;
/// What changes how every recipe is run.
const GLOBAL: &str = ".ONESHELL .RECIPEPREFIX .SECONDEXPANSION .SHELLFLAGS MAKE MAKEFLAGS SHELL";

pub(super) fn items(makefile: &str) -> Vec<Item> {
    let joined = makefile.replace("\\\n", " ");
    let (mut items, mut conditions) = (Vec::<Item>::new(), Vec::<String>::new());
    let (mut lines, mut rule, mut prefix) = (joined.lines(), None::<usize>, '\t');
    while let Some(line) = lines.next() {
        let around = || conditions.iter().rev().take(MAX_DEPTH).cloned().collect::<String>();
        if let Some((command, at)) = line.strip_prefix(prefix).zip(rule) {
            items[at].text.extend([&around(), line, "\n"]);
            items[at].body.push(command.into());
            continue;
        }
        let code = without_comment(line).trim();
        let mut item = match code.split([' ', '\t', '(']).next().unwrap_or_default() {
            _ if code.is_empty() => continue,
            "endif" => {
                conditions.pop();
                continue;
            }
            word @ ("ifeq" | "ifneq" | "ifdef" | "ifndef" | "else") => {
                let earlier = if word == "else" { conditions.pop() } else { None };
                let text = format!("{}{code}\n", earlier.unwrap_or_default());
                // What is too long to repeat for each line counts for every goal.
                let is_long = text.len() > 256 || conditions.len() >= MAX_DEPTH;
                conditions.push(if is_long { "\n".into() } else { text });
                let is_global = is_long || runs(code);
                items.push(Item {
                    value: code.into(),
                    text: code.into(),
                    is_global,
                    ..Item::default()
                });
                continue;
            }
            _ => statement(line, &mut lines),
        };
        if item.names == ".RECIPEPREFIX" {
            prefix = item.value.chars().next().unwrap_or('\t');
        }
        item.text.insert_str(0, &around());
        rule = (item.kind == Kind::Rule).then_some(items.len());
        items.push(item);
    }
    items
}

fn without_comment(line: &str) -> &str {
    &line[..outside(line, &['#']).unwrap_or(line.len())]
}

/// Where the first of `marks` stands that is neither in brackets nor escaped.
fn outside(text: &str, marks: &[char]) -> Option<usize> {
    let (mut depth, mut last) = (0_usize, ' ');
    text.find(|c| {
        let is_found = depth == 0 && last != '\\' && marks.contains(&c);
        depth = (depth + usize::from("({".contains(c))).saturating_sub(")}".contains(c).into());
        last = c;
        is_found
    })
}

fn runs(text: &str) -> bool {
    ["(shell", "{shell", "(eval", "{eval", "(file"].iter().any(|call| text.contains(call))
}

/// `lines` follow it, and hold the rest of a `define`.
fn statement<'a>(line: &str, lines: &mut impl Iterator<Item = &'a str>) -> Item {
    let code = without_comment(line).trim();
    let is_exported = code.split_whitespace().take(2).any(|word| word == "export");
    let mut item = Item { text: format!("{code}\n"), is_exported, ..Item::default() };
    let bare = ["override ", "export ", "private "]
        .iter()
        .fold(code, |rest, word| rest.strip_prefix(word).unwrap_or(rest).trim_start());
    let (before, after) = bare.split_at(outside(bare, &[':', '=']).unwrap_or(bare.len()));
    let (first, rest) = bare.split_once([' ', '\t']).unwrap_or((bare, ""));
    if first == "define" {
        let body: Vec<_> = lines.take_while(|line| line.trim() != "endef").collect();
        (item.kind, item.value) = (Kind::Variable, body.join("\n"));
        item.names = rest.trim_end_matches([' ', '=', ':', '+', '?']).trim().into();
        item.text += &item.value;
        item.is_global = rest.contains(":=") && runs(&item.value);
    } else if is_in("include -include sinclude", first) {
        (item.kind, item.value, item.is_global) = (Kind::Include, rest.into(), runs(rest));
    } else if let Some(value) = after.trim_start_matches(':').strip_prefix('=') {
        let is_shell = before.ends_with('!');
        item.kind = Kind::Variable;
        item.names = before.trim_end_matches(['?', '+', '!']).trim().into();
        item.value = if is_shell { format!("$(shell {value})") } else { value.trim().into() };
        let is_at_once = is_shell || is_exported || after.starts_with(':') || before.ends_with('+');
        item.is_global = is_at_once && runs(&item.value) || is_in(GLOBAL, &item.names);
    } else if after.is_empty() {
        // This is a call such as `$(eval …)`, or an `export` of what is set elsewhere.
        (item.value, item.is_global) = (bare.into(), bare.starts_with('$'));
    } else {
        let rest = after.trim_start_matches(':');
        let (needs, _) = rest.split_at(outside(rest, &[';']).unwrap_or(rest.len()));
        (item.kind, item.names, item.value) = (Kind::Rule, before.trim().into(), needs.into());
        item.is_global = runs(before) || runs(needs) || is_in(GLOBAL, &item.names);
        if needs.len() < rest.len() {
            // The shell gets all that follows the semicolon, a `#` too.
            item.body.extend(line.split_once(';').map(|(_, command)| command.into()));
            item.text = format!("{}\n", line.trim());
        }
    }
    item
}

/// `text` as a shell would get it. `$(shell …)` becomes a substitution, and a variable that has no
/// value becomes one of the shell's.
pub fn expand(text: &str, value_of: &dyn Fn(&str) -> Option<String>) -> String {
    Expansion { value_of, bound: Vec::new(), budget: MAX_BYTES + text.len() }.of(text, MAX_DEPTH)
}

struct Expansion<'a> {
    value_of: &'a dyn Fn(&str) -> Option<String>,
    /// The arguments of `call`, and the variables of `foreach`.
    bound: Vec<(String, String)>,
    budget: usize,
}

impl Expansion<'_> {
    fn of(&mut self, mut text: &str, depth: usize) -> String {
        let Some(left) = self.budget.checked_sub(text.len() + 1) else { return UNKNOWN.into() };
        self.budget = left;
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once('$') {
            expanded += before;
            let (inner, after) = match rest.strip_prefix(['(', '{']) {
                Some(open) => {
                    let end = outside(open, &[')', '}']).unwrap_or(open.len());
                    (&open[..end], open.get(end + 1..).unwrap_or_default())
                }
                None => rest.split_at(rest.chars().next().map_or(0, char::len_utf8)),
            };
            expanded += &match depth.checked_sub(1) {
                _ if inner == "$" => "$".into(),
                Some(depth) => self.reference(inner, depth),
                None => UNKNOWN.into(),
            };
            text = after;
        }
        expanded + text
    }

    fn reference(&mut self, inner: &str, depth: usize) -> String {
        let Some((function, mut rest)) = inner.split_once([' ', '\t']) else {
            let name = self.of(inner, depth);
            let bound = self.bound.iter().rfind(|(known, _)| *known == name);
            return match bound
                .map(|(_, it)| it.replace('$', "$$"))
                .or_else(|| (self.value_of)(&name))
            {
                Some(value) => self.of(&value, depth),
                None if name == "MAKE" => "make".into(),
                None if name == "CURDIR" => "${PWD}".into(),
                None if name.chars().all(|c| c.is_alphanumeric() || c == '_') => {
                    format!("${{{name}}}")
                }
                None => UNKNOWN.into(),
            };
        };
        let (whole, mut arguments) = (rest, Vec::new());
        while let Some(comma) = outside(rest, &[',']) {
            arguments.push(&rest[..comma]);
            rest = &rest[comma + 1..];
        }
        arguments.push(rest);
        let known = self.bound.len();
        let text = match (function, &arguments[..]) {
            ("shell", _) => format!("$({})", self.of(whole, depth)),
            ("call", [name, arguments @ ..]) => {
                let values: Vec<_> = arguments.iter().map(|it| self.of(it, depth)).collect();
                self.bound.extend((1..).map(|at: usize| at.to_string()).zip(values));
                self.reference(name.trim(), depth.saturating_sub(1))
            }
            ("foreach", [name, list, body]) => {
                let list = self.of(list, depth);
                let each = list.split_whitespace().take(256).map(|word| {
                    self.bound.push((name.trim().into(), word.into()));
                    self.of(body, depth)
                });
                each.collect::<Vec<_>>().join(" ")
            }
            ("if", [_, first, ..]) | ("or", [first, ..]) => self.of(first, depth),
            ("abspath" | "realpath" | "sort" | "strip" | "wildcard" | "eval", _) => {
                self.of(whole, depth)
            }
            _ => UNKNOWN.into(),
        };
        self.bound.truncate(known);
        text
    }
}
