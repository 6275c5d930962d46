//! Which of an interpreter's arguments is code.

use std::collections::BTreeSet;

use super::packages::entries;
use super::paths::{name_of, rooted};
use super::programs::{operands, option, options};
use super::run::Run;
use super::search::Entry;
use super::words::Value;
use crate::base::path::RepoPath;
use crate::base::slices::is_in;
use crate::syntax::source::Language;

/// The options of one language's interpreters.
struct Options {
    /// Its value is code.
    code: &'static str,
    /// Its value is a module or a file that is loaded first.
    preload: &'static str,
    /// Its value is something else.
    other: &'static str,
    /// With it, the script is only checked.
    check: &'static str,
}

fn options_of(language: Language) -> Options {
    let (code, preload, other, check) = match language {
        Language::Shell => ("-c", "--rcfile --init-file", "-o -O +o -eo -euo -euxo", "-n"),
        Language::Windows => ("-c -command /c /k", "", "-executionpolicy -ep -windowstyle", ""),
        Language::Python => ("-c", "", "-W -X", ""),
        Language::JavaScript => (
            "-e --eval -p -pe --print eval",
            "-r --require --import --loader --experimental-loader --preload",
            "--config --env-file --import-map --project --tsconfig",
            "--check check fmt lint",
        ),
        Language::Ruby => ("-e", "-r", "-I", "-c"),
        Language::Perl => ("-e -E", "-M", "-I", ""),
        Language::Php => ("-r", "", "-d -c", "-l"),
        Language::Lua => ("-e", "-l", "", ""),
        Language::Go | Language::Other => ("-e", "", "", ""),
    };
    Options { code, preload, other, check }
}

/// Cuts a word such as `-Bm`, `-lne` or `-Ilib` down to the option that takes a value, and to that value.
fn unclustered(word: &str, language: Language) -> Option<Vec<Value>> {
    let Options { code, preload, other, .. } = options_of(language);
    let is_clustered = matches!(language, Language::Python | Language::Ruby | Language::Perl);
    let letters = word.strip_prefix('-').filter(|it| is_clustered && it.len() > 1)?;
    letters.chars().take_while(char::is_ascii_alphanumeric).enumerate().find_map(|(at, letter)| {
        let (name, value) = (format!("-{letter}"), &letters[at + 1..]);
        let takes_value = [code, preload, other, "-m"].iter().any(|it| is_in(it, &name));
        let words = [&*name, value].into_iter().filter(|it| !it.is_empty()).map(Value::of);
        takes_value.then(|| words.collect())
    })
}

/// Whether code calls `exec` or `eval`, and not a method such as a pattern's `exec`.
fn evaluates(code: &str) -> bool {
    let mut calls = code.match_indices("exec(").chain(code.match_indices("eval("));
    calls.any(|(at, _)| !code[..at].ends_with(['.', '_']))
}

impl Run<'_> {
    pub fn interpreter(
        &mut self,
        name: &str,
        language: Language,
        mut words: &[Value],
        input: &Value,
    ) -> Value {
        let (known, mut after_option) = (options_of(language), false);
        while let Some((first, rest)) = words.split_first() {
            let text = match language {
                Language::Windows => first.text().to_lowercase(),
                _ => first.text().into(),
            };
            let is_short = text.starts_with('-') && !text.starts_with("--");
            // A shell takes `-lc` for `-l -c`.
            let is_code = is_in(known.code, &text)
                || language == Language::Shell && is_short && text.contains('c');
            if text.is_empty() {
                words = rest;
            } else if let Some(parts) = unclustered(&text, language) {
                let words = [&parts, rest].concat();
                return self
                    .nested(words.len(), |run| run.interpreter(name, language, &words, input));
            } else if language == Language::JavaScript
                && (text == "--test" || text == "test" && name != "node")
            {
                self.tests(rest);
                return Value::unknown();
            } else if is_code && language == Language::Windows {
                let line = self.printed("echo", rest);
                return self.evaluate(language, &line, input);
            } else if is_code {
                let Some(at) = rest.iter().position(|it| !it.text().starts_with('-')) else {
                    break;
                };
                self.given(&rest[at + 1..]);
                // Such code may run what it reads.
                if rest[at].texts.iter().any(|it| evaluates(it)) {
                    self.evaluate(language, &Value { texts: Vec::new(), ..input.clone() }, input);
                }
                return self.evaluate(language, &rest[at], input);
            } else if is_in(known.check, &text) || text == "--version" {
                return Value::unknown();
            } else if let Some((module, rest)) = option(words, known.preload) {
                module.texts.iter().for_each(|it| self.preload(language, it));
                words = rest;
            } else if let Some((value, rest)) = option(words, known.other)
                .or_else(|| is_in(known.other, &text).then_some((Value::default(), rest.get(1..)?)))
            {
                self.add_libraries(&value);
                words = rest;
            } else if let Some((module, rest)) =
                option(words, "-m --module").filter(|_| language == Language::Python)
            {
                let is_own = module.texts.iter().fold(false, |any, it| self.python_main(it) | any);
                if is_own {
                    self.given(rest);
                }
                return self.named(module.text(), rest, input, is_own);
            } else if let Some((script, _)) =
                option(words, "--run task").filter(|_| language == Language::JavaScript)
            {
                self.run_package_script(
                    script.text(),
                    &["deno.json", "deno.jsonc", "package.json"],
                );
                return Value::unknown();
            } else if text == "-"
                || text == "/dev/stdin"
                || language == Language::Shell && text == "-s"
            {
                self.given(rest);
                break;
            } else if text.starts_with(['-', '+'])
                || is_in("deno tsx", name) && is_in("run serve watch", &text)
                || name == "cmd" && text.len() == 2
            {
                (words, after_option) = (rest, !text.contains('=') && text.starts_with('-'));
            } else {
                let has_ending = Language::of_ending(&RepoPath::from(name_of(&text))).is_some();
                if self.run_script(language, first) || has_ending || !after_option {
                    self.given(rest);
                    return Value::unknown();
                }
                // This was the value of an option that is not known.
                (words, after_option) = (rest, false);
            }
        }
        self.evaluate(language, input, &Value::default())
    }

    /// The script that an interpreter is given. It may be a folder, or have no ending.
    fn run_script(&mut self, language: Language, script: &Value) -> bool {
        let mut is_found = self.run_file(script, &Entry::Script(Some(language)));
        for text in &script.texts {
            match language {
                Language::JavaScript => is_found |= self.javascript_file(text),
                Language::Python => {
                    self.run_file(&Value::of(format!("{text}/__main__.py")), &Entry::Script(None));
                }
                _ => {}
            }
        }
        // Any other word may be a command of the interpreter, or a program on the path.
        let text = script.text();
        if !is_found && (text.contains('/') || Language::of_ending(&text.into()).is_some()) {
            self.lack(script);
        }
        is_found
    }

    pub fn preload(&mut self, language: Language, module: &str) {
        match language {
            Language::JavaScript if !module.contains(['/', '.']) => {}
            Language::JavaScript => _ = self.javascript_file(module),
            Language::Shell => _ = self.run_file(&Value::of(module), &Entry::Sourced),
            _ => self.import(language, &module.replace("::", "/")),
        }
    }

    pub fn go_run(&mut self, arguments: &[Value]) {
        options(arguments, "-C").iter().for_each(|folder| self.change_folder(folder));
        let after = arguments.splitn(2, |word| word.text() == "run").last().unwrap_or_default();
        let is_path = |word: &&Value| word.text().contains(['.', '/']);
        let paths: Vec<_> = operands(after).filter(is_path).collect();
        let files = paths.iter().take_while(|it| it.text().ends_with(".go")).count();
        for text in paths.iter().take(files.max(1)).flat_map(|it| &it.texts) {
            self.cover_code(text);
            self.go_package(text);
            self.import(Language::Go, text);
        }
    }

    /// Covers the sources of the crate, and of the crates in the workspace that it depends on.
    pub fn cargo_run(&mut self, arguments: &[Value]) {
        let own = arguments.split(|word| word.text() == "--").next().unwrap_or_default();
        let mut ahead = Vec::from_iter(
            options(own, "--manifest-path").iter().flat_map(|it| self.files(it.text())),
        );
        for package in options(own, "-p --package --bin") {
            let patterns = ["", "*/"].map(|above| format!("{above}{}/Cargo.toml", package.text()));
            ahead.extend(patterns.iter().flat_map(|it| self.files(it)));
        }
        let (roots, mut seen) = (self.nearest(&["Cargo.toml"]), BTreeSet::new());
        if ahead.is_empty() {
            ahead.clone_from(&roots);
        }
        while let Some(file) = ahead.pop() {
            let Some(manifest) = seen.insert(file.clone()).then(|| self.table(&file)).flatten()
            else {
                continue;
            };
            let beside = |file: &RepoPath, path: &str| rooted(&format!("{}/{path}", file.parent()));
            let targets = ["lib", "bin"].into_iter().filter_map(|key| manifest.get(key));
            let named = targets.flat_map(|it| it.items()).filter_map(|it| it.get("path"));
            let named = named.chain(manifest.get("package.build")).filter_map(|it| it.as_str());
            let sources = named.chain(["build.rs", "src/**/*.rs"]);
            self.cover_all(&Vec::from_iter(sources.map(|it| Value::of(beside(&file, it)))));
            let tables = ["dependencies", "build-dependencies"].map(|key| manifest.get(key));
            for (name, dependency) in tables.into_iter().flatten().flat_map(entries) {
                let shared = roots.iter().filter_map(|root| {
                    let key = format!("workspace.dependencies.{name}.path");
                    Some(beside(root, self.search.parsed(root)?.get(&key)?.as_str()?))
                });
                let own = dependency.get("path").map(|path| beside(&file, &path.spelt()));
                for folder in Vec::from_iter(shared.chain(own)) {
                    ahead.extend(self.files(&format!("{folder}/Cargo.toml")));
                }
            }
        }
    }
}
