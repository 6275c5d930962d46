//! The scripts of a package.json that npm, pnpm, Yarn or Bun run.

use std::rc::Rc;

use super::paths::{distinct, rooted};
use super::programs::{operands, option};
use super::run::Run;
use super::search::{Entry, Part, STEP};
use super::words::Value;
use crate::base::dependencies::in_dependency_folder;
use crate::base::digest::Digest;
use crate::base::path::RepoPath;
use crate::base::slices::is_in;
use crate::syntax::manifest::Tool;
use crate::syntax::settings::{self, Data};
use crate::syntax::source::{Language, UNKNOWN};

const PACKAGE: &str = "package.json";
/// The scripts that an installation runs. Each has its own `pre` and `post` as well.
const INSTALLATION: [&str; 4] = ["install", "prepublish", "prepare", "dependencies"];

impl Run<'_> {
    /// A manifest that says what is run. If it cannot be parsed, all of it is covered.
    pub fn table(&mut self, file: &RepoPath) -> Option<Rc<settings::Value>> {
        let table = self.search.parsed(file);
        if table.is_none() {
            self.step.parts.insert((file.clone(), Part::Whole));
        }
        table
    }

    pub fn package_manager(&mut self, name: &str, all: &[Value], input: &Value) -> Value {
        let (mut words, mut own, mut filters) = (all, Vec::new(), Vec::new());
        while let Some((first, rest)) = words.split_first().filter(|it| it.0.text() != "--") {
            // Only npm takes its own options after the script's name.
            let verbs = own.iter().filter(|it: &&Value| is_in("run run-script", it.text())).count();
            if own.len() > verbs && (name != "npm" || is_in("exec x", own[0].text())) {
                break;
            }
            let selects = if name == "npm" { "-w --workspace" } else { "-F --filter workspace" };
            if let Some((folder, rest)) = option(words, "-C --cwd --dir --prefix") {
                self.change_folder(&folder);
                words = rest;
            } else if let Some((_, rest)) =
                option(words, "--cache --loglevel --registry --reporter")
            {
                words = rest;
            } else if let Some((filter, rest)) = option(words, selects) {
                filters.push(filter.text().to_owned());
                words = rest;
            } else {
                match first.text() {
                    "-r" | "--recursive" | "-ws" | "--workspaces" | "workspaces" | "foreach"
                        if name != "bun" =>
                    {
                        filters.push("*".into())
                    }
                    "-w" | "--workspace-root" => self.folders = self.nearby(),
                    "-e" | "--eval" | "-p" | "--print" | "-r" | "--preload" if name == "bun" => {
                        return self.interpreter(name, Language::JavaScript, words, input);
                    }
                    text if text.starts_with('-') => {}
                    _ => own.push(first.clone()),
                }
                words = rest;
            }
        }
        if !filters.is_empty() {
            let packages = filters.iter().flat_map(|filter| self.packages(filter));
            self.folders = distinct(packages.map(|file| file.parent().to_owned()));
        }
        let rest = words.iter().skip_while(|word| word.text() == "--");
        let words = Vec::from_iter(own.iter().chain(rest).cloned());
        let verb = words.first().map_or("", Value::text);
        let command = match verb {
            "exec" | "dlx" | "x" => return self.wrapped("npx", &words[1..], input),
            "node" => return self.run(&words, input),
            "" | "add" | "ci" | "i" | "install" => {
                self.is_sure = false;
                if !all
                    .iter()
                    .any(|word| is_in("--ignore-scripts --version -v -g --global", word.text()))
                {
                    INSTALLATION
                        .iter()
                        .for_each(|script| self.run_package_script(script, &[PACKAGE]));
                }
                return Value::unknown();
            }
            "run" | "run-script" => &words[1..],
            _ => &words[..],
        };
        let Some(script) = command.first() else { return Value::unknown() };
        for text in &script.texts {
            self.run_package_script(if text == "t" { "test" } else { text }, &[PACKAGE]);
        }
        // A script may build what a later command runs.
        let is_file = name == "bun" && Language::of_ending(&script.text().into()).is_some();
        self.is_sure &= is_file;
        match name {
            "bun" => self.interpreter(name, Language::JavaScript, command, input),
            // Without such a script, pnpm and Yarn run the program of that name.
            "pnpm" | "yarn" if !self.has_script(script.text()) => self.run(command, input),
            _ => {
                self.given(&command[1..]);
                Value::unknown()
            }
        }
    }

    fn has_script(&mut self, name: &str) -> bool {
        let files = self.nearest(&[PACKAGE]);
        files.iter().any(|file| {
            self.table(file).is_some_and(|it| scripts(&it).any(|(known, _)| known == name))
        })
    }

    /// `name` may have a `*`, as for `run-s lint:*`.
    pub fn run_package_script(&mut self, name: &str, manifests: &[&str]) {
        for file in self.nearest(manifests) {
            self.apart(|run| {
                run.folders = vec![file.parent().into()];
                run.cover_as(file, Entry::Task(Tool::Npm, name.replace(UNKNOWN, "*")));
            });
        }
    }

    /// Reads that script of this file.
    pub fn package_script(&mut self, wanted: &str) {
        let Some(package) = self.table(self.file) else { return };
        let fits = |name: &str| match wanted.split_once('*').zip(wanted.rsplit_once('*')) {
            Some(((start, _), (_, end))) => name.starts_with(start) && name.ends_with(end),
            None => name == wanted,
        };
        let is_run = |name: &str| {
            fits(name) || ["pre", "post"].iter().any(|it| name.strip_prefix(it).is_some_and(fits))
        };
        self.spend(scripts(&package).count());
        for (name, script) in scripts(&package).filter(|(name, _)| is_run(name)) {
            self.cover_part(self.file, &[name, &script.canonical(&["description"])]);
            self.apart(|run| run.handler(script));
        }
        self.npm_settings();
        if wanted == "start" && !scripts(&package).any(|(name, _)| name == wanted) {
            self.cover_code("server.js");
        }
    }

    /// An .npmrc can have each script run by another shell, or load a module first.
    fn npm_settings(&mut self) {
        for file in self.nearest(&[".npmrc"]) {
            let Some(text) = self.search.text(&file) else { return self.cover(file, None) };
            if !self.spend(text.len()) {
                return;
            }
            for (key, value) in text.lines().filter_map(|line| line.split_once('=')) {
                let [key, value] = [key, value].map(|it| it.trim().trim_matches(['"', '\'']));
                if is_in("node-options script-shell", key) {
                    self.cover_part(&file, &[key, value]);
                    self.environment(&key.replace('-', "_"), &Value::of(value));
                }
            }
        }
    }

    /// The programs that run several scripts at once.
    pub fn several_scripts(&mut self, program: &str, arguments: &[Value]) {
        for word in operands(arguments) {
            let name = word.text().split(' ').next().unwrap_or_default();
            match (program, name.strip_prefix("npm:").or(name.strip_prefix("pnpm:"))) {
                ("concurrently", None) => {
                    _ = self.apart(|run| run.evaluate(Language::Shell, word, &Value::default()))
                }
                ("turbo" | "lerna", _) => self.apart(|run| {
                    run.folders =
                        distinct(run.packages("*").iter().map(|it| it.parent().to_owned()));
                    run.run_package_script(name, &[PACKAGE]);
                }),
                (_, script) => self.run_package_script(script.unwrap_or(name), &[PACKAGE]),
            }
        }
    }

    /// The packages of the workspace that have this name or lie in this folder. A pattern gives all.
    fn packages(&mut self, filter: &str) -> Vec<RepoPath> {
        let tree = &self.search.memory.tree;
        let all = self.search.packages.get(&(), || {
            let paths = tree.iter().map(|(path, _)| path);
            paths.filter(|it| it.name() == PACKAGE && !in_dependency_folder(it)).cloned().collect()
        });
        if !self.spend(STEP * all.len()) {
            return Vec::new();
        }
        let is_pattern = filter.contains(['*', '!', '[', '{', UNKNOWN]) || filter.contains("...");
        let folders = self.folders_at(filter);
        let is_chosen = |file: &&RepoPath| {
            is_pattern
                || folders.iter().any(|folder| file.is_within(folder))
                || self
                    .search
                    .parsed(file)
                    .and_then(|it| it.get("name").map(settings::Value::spelt))
                    .is_some_and(|name| name == filter || name.rsplit('/').next() == Some(filter))
        };
        all.iter().filter(is_chosen).cloned().collect()
    }

    /// Follows an import of another package of the workspace, such as `@shop/hooks/guard`.
    pub fn workspace_package(&mut self, specifier: &str) {
        let length = specifier.split('/').take(1 + usize::from(specifier.starts_with('@')));
        let name = length.collect::<Vec<_>>().join("/");
        let is_linked = |package: &settings::Value| {
            let tables =
                ["dependencies", "devDependencies"].into_iter().filter_map(|it| package.get(it));
            let mut versions = tables.filter_map(|table| entries(table).find(|it| it.0 == name));
            versions.any(|(_, it)| {
                it.as_str().is_some_and(|it| {
                    it == "*"
                        || ["workspace:", "file:", "link:"]
                            .iter()
                            .any(|start| it.starts_with(start))
                })
            })
        };
        if specifier.contains(':') {
            return;
        }
        let owners = self.files(&format!("{UNKNOWN}/{PACKAGE}"));
        if !owners.iter().any(|file| self.search.parsed(file).is_some_and(|it| is_linked(&it))) {
            return;
        }
        for package in self.packages(&name) {
            self.package_entries(&package, &["main", "module", "exports"]);
            for folder in ["", "/src"] {
                self.javascript_file(&rooted(&format!(
                    "{}{folder}{}",
                    package.parent(),
                    &specifier[name.len()..]
                )));
            }
        }
    }

    /// Covers the files that these keys of a package.json name.
    pub fn package_entries(&mut self, file: &RepoPath, keys: &[&str]) {
        let Some(package) = self.table(file) else { return };
        for (key, value) in keys.iter().filter_map(|key| Some((key, package.get(key)?))) {
            let part = Digest::of_parts([*key, &value.canonical(&["types"])]);
            // An entry may name the package's own folder again.
            if self.step.parts.insert((file.clone(), Part::Some(part))) {
                for path in value.strings(&["types"]) {
                    self.nested(STEP, |run| {
                        run.javascript_file(&rooted(&format!("{}/{path}", file.parent())))
                    });
                }
            }
        }
    }
}

pub(super) fn entries(table: &settings::Value) -> impl Iterator<Item = (&str, &settings::Value)> {
    let table = if let Data::Table(table) = &table.data { Some(table) } else { None };
    table.into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

/// Deno calls them tasks.
fn scripts(package: &settings::Value) -> impl Iterator<Item = (&str, &settings::Value)> {
    ["scripts", "tasks"].into_iter().filter_map(|key| package.get(key)).flat_map(entries)
}
