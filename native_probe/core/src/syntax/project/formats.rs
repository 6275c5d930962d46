//! Parses a manifest of any format into the tree that settings have too.

use std::collections::BTreeMap;

use gomod_parser::GoMod;
use serde::Deserialize;

use crate::agents::settings;
use crate::syntax::settings::{Data, MAX_BYTES, MAX_DEPTH, Type, Value};
use crate::syntax::source::Language;
use crate::syntax::source::tokens::{Token, tokens};
use crate::syntax::text::{Span, Text};

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    Json,
    Toml,
    Xml,
    Go,
    Ruby,
    Gradle,
    #[default]
    Lines,
}

impl Format {
    pub fn parse(self, text: &Text) -> Option<Value> {
        let source = text.as_str();
        // Formats that are read line by line would otherwise take in both sides of a conflict.
        if text.size > MAX_BYTES || source.lines().any(|line| line.starts_with("<<<<<<<")) {
            return None;
        }
        match self {
            Self::Json => Value::parse(text, settings::Format::JsonWithComments).ok(),
            Self::Toml => Value::parse(text, settings::Format::Toml).ok(),
            Self::Xml => xml(source),
            Self::Go => go(source),
            Self::Ruby => Some(calls(source, Language::Ruby)),
            // Groovy and Kotlin write comments and strings as Go does.
            Self::Gradle => Some(calls(source, Language::Go)),
            Self::Lines => {
                let lines = source.lines().filter_map(|line| line.split('#').next());
                Some(value(Data::List(lines.map(scalar).collect())))
            }
        }
    }
}

fn value(data: Data) -> Value {
    Value { span: Span::default(), data }
}

fn scalar(text: &str) -> Value {
    value(Data::Scalar(text.trim().into(), Type::String))
}

/// Each key has the list of its values.
fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let mut lists = BTreeMap::<&str, Vec<_>>::new();
    entries.into_iter().for_each(|(key, item)| lists.entry(key).or_default().push(item));
    let entries = lists.into_iter().map(|(key, items)| (key.into(), value(Data::List(items))));
    value(Data::Table(entries.collect()))
}

fn xml(source: &str) -> Option<Value> {
    // The parser recurses, so the depth is bounded before it runs.
    let mut depth = 0_usize;
    for tag in source.split('<').skip(1).filter(|tag| !tag.starts_with(['!', '?'])) {
        let is_empty = tag.split('>').next().is_some_and(|inside| inside.ends_with('/'));
        depth = match tag.starts_with('/') {
            true => depth.saturating_sub(1),
            false => depth + usize::from(!is_empty),
        };
        if depth > MAX_DEPTH {
            return None;
        }
    }
    Some(element(roxmltree::Document::parse(source).ok()?.root_element()))
}

/// An element's attributes and its children are its keys.
fn element(node: roxmltree::Node) -> Value {
    match node.text().filter(|text| !text.trim().is_empty()) {
        Some(text) => scalar(text),
        None => {
            let children = node.children().filter(roxmltree::Node::is_element);
            let children = children.map(|child| (child.tag_name().name(), element(child)));
            table(node.attributes().map(|it| (it.name(), scalar(it.value()))).chain(children))
        }
    }
}

fn go(source: &str) -> Option<Value> {
    // The parser takes `// indirect` for a mark only at the very end of a line.
    let source = String::from_iter(source.lines().flat_map(|line| [line.trim_end(), "\n"]));
    let GoMod { module, go, toolchain, tool, require, .. } = source.parse().ok()?;
    let required = require.iter().map(|it| {
        let requirement = format!("{} {}", it.module.module_path, it.module.version);
        (if it.indirect { "indirect" } else { "require" }, requirement)
    });
    let single = [("module", Some(module)), ("go", go), ("toolchain", toolchain)];
    let single = single.into_iter().filter_map(|(key, text)| Some((key, text?)));
    let all = single.chain(tool.into_iter().map(|tool| ("tool", tool))).chain(required);
    Some(table(all.map(|(key, text)| (key, scalar(&text)))))
}

/// A build script is never run. The strings and numbers of each line are the value of the names
/// before them, so `gem "rails", "~> 7.1"` gives `gem` the value `rails ~> 7.1`.
fn calls(source: &str, language: Language) -> Value {
    const MAX_NAMES: usize = 4;
    let (tokens, mut entries) = (tokens(source, language), Vec::new());
    for line in tokens.split(|token| matches!(token, Token::Mark('\n' | ';' | '{'))) {
        let (mut names, mut literals) = (Vec::new(), String::new());
        for token in line {
            match *token {
                Token::Text(ref text) => literals.extend([text, " "]),
                // Gradle writes Java 17 as `JavaVersion.VERSION_17`, and 1.8 is three tokens.
                Token::Name(name) => match name.trim_start_matches("VERSION_") {
                    number if number.starts_with(|c: char| c.is_ascii_digit()) => {
                        literals.extend([&number.replace('_', "."), "."]);
                    }
                    _ if literals.is_empty() => names.push(name),
                    _ => {}
                },
                Token::Mark(_) => {}
            }
        }
        entries.extend(names.into_iter().take(MAX_NAMES).map(|name| (name, scalar(&literals))));
    }
    table(entries)
}
