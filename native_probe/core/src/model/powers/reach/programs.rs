//! What a program does with its arguments: shows them, runs them, or passes them to another.

use super::paths::{name_of, rooted};
use super::run::Run;
use super::search::{Entry, STEP};
use super::words::{Value, parent};
use crate::base::dependencies::in_dependency_folder;
use crate::base::path::RepoPath;
use crate::base::slices::is_in;
use crate::syntax::manifest::Tool;
use crate::syntax::source::{Language, UNKNOWN};

pub(super) const MESSAGES: &str = "echo printf";
pub(super) const TESTS: &str = "[ [[ file hash ls stat test type which";
/// They print what is in the files that they are given.
const READERS: &str = "awk base64 bat cat cmp column comm cut diff egrep envsubst fgrep gawk \
    get-content grep gunzip head jq less more nl paste rev rg sed sort tac tail tr uniq xxd yq zcat";
/// They run none of their arguments.
const INERT: &str = "afplay basename break chmod chown continue date du exit false gh kill logger \
    md5sum mkdir mktemp notify-send paplay return rm rmdir say sha1sum sha256sum shasum shift \
    shopt sleep terminal-notifier test-path touch true unset wait wc";
/// Nor do these, but they may fetch or unpack a script.
const CARRIERS: &str = "cloc code curl open pre-commit rsync scp tar tokei tree unzip wget zip";
/// They run the project's tests, which lead to nearly all of its code.
const TESTERS: &str = "ava bats jest mocha phpunit playwright pytest rspec unittest vitest";
/// They take code for data, but their own configuration may be a program.
const CHECKERS: &str = "autopep8 bandit biome black clang-format codespell compileall dprint eslint \
    flake8 gofmt gofumpt goimports golangci-lint isort json.tool luacheck markdownlint \
    markdownlint-cli2 mypy oxfmt oxlint php-cs-fixer phpcs phpstan pint prettier py_compile pyflakes \
    pylint pyright rubocop ruff rustfmt semgrep shellcheck shfmt standardrb stylelint stylua \
    swiftformat swiftlint tsc ty yamllint yapf";
/// They run the command that follows their options.
const WRAPPERS: &str = "builtin bunx caffeinate call chronic command cross-env doas env exec \
    gtimeout ionice nice nohup npx pnpx setsid stdbuf sudo time timeout unbuffer uvx wsl xargs";
/// So do these, after the word `run` or `exec`.
const MANAGERS: &str = "asdf bundle conda devbox direnv doppler hatch mise op pdm pipenv pipx pixi \
    poetry rbenv rye uv";
/// The options of wrappers that name the folder to run in, and the others that take a value.
const FOLDER_OPTIONS: &str = "--chdir --cwd --dir --directory --prefix -C";
const VALUE_OPTIONS: &str = "--env-file --extra --from --group --kill-after --package --project \
    --python --signal --with --with-editable --with-requirements -I -P -k -n -p -s -u";
/// After one of these, a program that is not known may take a line for a shell.
const LINE_OPTIONS: &str = "--command --exec --run -c -x";

/// A program's name without its folder, its ending on Windows, and a package's version.
pub(super) fn program_name(text: &str) -> String {
    let name = name_of(text).split('@').next().unwrap_or_default();
    let name = name.trim_end_matches(".exe").trim_end_matches(".cmd");
    if name.contains('-') || name.starts_with("Power") { name.to_lowercase() } else { name.into() }
}

/// Whether a word names a program that is known to run something.
pub(super) fn is_runner(text: &str) -> bool {
    let name = program_name(text);
    Language::of_interpreter(&name).is_some()
        || is_in(MANAGERS, &name)
        || is_in("bunx just make npm npx pnpm yarn", &name)
}

/// An option's name and value, written as one word or as two, and the words after them.
pub(super) fn option<'w>(words: &'w [Value], names: &str) -> Option<(Value, &'w [Value])> {
    let (first, rest) = words.split_first()?;
    match first.text().split_once('=') {
        Some((name, _)) if is_in(names, name) => Some((first.map(after_equals), rest)),
        _ if is_in(names, first.text()) => rest.split_first().map(|(it, rest)| (it.clone(), rest)),
        _ => None,
    }
}

/// Every value that these options have among `words`.
pub(super) fn options(words: &[Value], names: &str) -> Vec<Value> {
    (0..words.len()).filter_map(|at| Some(option(&words[at..], names)?.0)).collect()
}

fn after_equals(text: &str) -> String {
    text.split_once('=').map_or(text, |(_, value)| value).into()
}

pub(super) fn operands(words: &[Value]) -> impl Iterator<Item = &Value> {
    words.iter().filter(|word| !word.text().starts_with('-'))
}

impl Run<'_> {
    /// Follows one simple command, and gives what it prints.
    pub fn run(&mut self, words: &[Value], input: &Value) -> Value {
        let Some((program, arguments)) = words.split_first() else { return Value::default() };
        self.nested(STEP * words.len() * program.texts.len(), |run| {
            let is_script = run.run_program(program);
            let mut outputs = Vec::new();
            for text in &program.texts {
                let own = [run.functions.get(text), run.written.get(text)];
                let is_own = is_script || own.iter().any(Option::is_some);
                outputs.extend(own.into_iter().flatten().cloned());
                // A function, or a script of the workspace's own, may have the name of any program.
                if is_own {
                    run.given(arguments);
                }
                outputs.push(run.named(&program_name(text), arguments, input, is_script));
            }
            run.union(&outputs)
        })
    }

    /// Covers the program, if the workspace has it.
    fn run_program(&mut self, program: &Value) -> bool {
        let is_path = |text: &String| text.contains(['/', '\\', '.', UNKNOWN]) && text != ".";
        let mut paths = program.clone();
        paths.texts.retain(|text| is_path(text) || self.written.contains_key(text));
        // A bare name is looked for in the folders that the code has put on the path.
        let folders = self.variables.get("PATH").into_iter().flat_map(|it| &it.texts);
        let folders = folders.flat_map(|it| it.split(':')).filter(|it| !it.contains(UNKNOWN));
        let bare = program.texts.iter().filter(|text| !text.contains('/'));
        let on_path: Vec<_> =
            folders.flat_map(|it| bare.clone().map(move |name| format!("{it}/{name}"))).collect();
        paths.texts.extend(on_path);
        let is_found = self.run_file(&paths, &Entry::Script(None));
        if !is_found && program.text().contains(['/', '\\']) {
            self.lack(program);
        }
        // `.venv/bin/ruff` is the program of that name.
        is_found && !in_dependency_folder(&program.text().into())
    }

    pub fn named(
        &mut self,
        name: &str,
        arguments: &[Value],
        input: &Value,
        is_script: bool,
    ) -> Value {
        let first = arguments.first().map_or("", Value::text);
        let has = |word: &str| arguments.iter().any(|it| it.text() == word);
        let operand = operands(arguments).next().cloned().unwrap_or_else(Value::unknown);
        let verb = operands(arguments).map(Value::text).find(|it| !it.starts_with('+'));
        match name {
            "cd" | "pushd" | "set-location" => self.change_folder(&operand),
            "popd" => self.change_folder(&Value::unknown()),
            "pwd" => return self.absolute(&Value::of(".")),
            "dirname" => return operand.map(parent),
            "realpath" | "readlink" | "cygpath" => return self.absolute(&operand),
            "which" => return operand,
            "command" if is_in("-v -V", first) => return operand,
            "ls" => return self.listed(arguments),
            "find" => return self.find(arguments),
            "git" => return self.git(arguments),
            "set" => self.given(arguments),
            ":" => return input.clone(),
            "read" | "mapfile" | "readarray" => {
                let line = Value { texts: vec![UNKNOWN.into()], ..Value::default() };
                let line = self.union([input, &line]);
                self.variables
                    .extend(operands(arguments).map(|it| (it.text().into(), line.clone())));
            }
            "." | "source" => self.source_file(&operand, arguments, input),
            "eval" | "trap" | "watch" | "cross-env-shell" | "iex" | "invoke-expression" => {
                let code = if name == "trap" { operand } else { self.printed("echo", arguments) };
                let code = if arguments.is_empty() { input } else { &code };
                return self.evaluate(Language::Shell, code, &Value::default());
            }
            "cp" | "mv" | "ln" | "install" | "tee" => self.copy(name, arguments, input),
            "make" | "gmake" => self.apart(|run| run.goals(Tool::Make, arguments)),
            "just" => self.apart(|run| run.goals(Tool::Just, arguments)),
            "npm" | "pnpm" | "yarn" | "bun" => {
                return self.apart(|run| run.package_manager(name, arguments, input));
            }
            "concurrently" | "npm-run-all" | "run-p" | "run-s" | "turbo" | "lerna" => {
                self.unsure(|run| run.several_scripts(name, arguments))
            }
            "go" if first == "run" || first == "-C" && has("run") => {
                self.apart(|run| run.go_run(arguments))
            }
            "cargo" if verb.is_some_and(|it| is_in("r run", it)) => self.cargo_run(arguments),
            "gunicorn" | "hypercorn" | "uvicorn" => {
                let applications = operands(arguments).filter_map(|it| it.text().split_once(':'));
                applications.for_each(|(module, _)| self.import(Language::Python, module));
                self.given(arguments);
            }
            "run-parts" => {
                let folder = operands(arguments).last().unwrap_or(&operand);
                self.cover_all(&[folder.map(|it| format!("{it}/*"))]);
            }
            "docker" | "docker-compose" | "podman"
                if name.ends_with("compose") || has("compose") =>
            {
                self.cover_all(&options(arguments, "-f --file"));
                self.given(arguments);
            }
            _ if is_in(MESSAGES, name) => return self.printed(name, arguments),
            _ if is_in(READERS, name) => return self.shown(name, arguments, input),
            _ if is_in(TESTS, name) || is_in(INERT, name) => {}
            _ if is_in(CARRIERS, name) => self.is_sure = false,
            _ if is_in(TESTERS, name) => self.tests(arguments),
            _ if is_in(CHECKERS, name) => {
                self.given(&options(arguments, "-r --config --plugin --require --rulesdir"));
                if !is_in("black prettier", name) {
                    self.given(&options(arguments, "-c"));
                }
            }
            _ if is_in(WRAPPERS, name) => {
                return self.apart(|run| run.wrapped(name, arguments, input));
            }
            _ if is_in(MANAGERS, name) && (has("run") || has("exec")) => {
                let mut words = arguments.to_vec();
                let verb = words.iter().position(|it| is_in("run exec", it.text()));
                verb.map(|at| words.remove(at));
                words.drain(..usize::from(first == "tool"));
                return self.apart(|run| run.wrapped(name, &words, input));
            }
            _ => match Language::of_interpreter(name) {
                Some(language) => {
                    return self.apart(|run| run.interpreter(name, language, arguments, input));
                }
                None if is_script => {}
                None => {
                    // It may be a test, or make the script that a later command runs.
                    self.is_sure = false;
                    self.given(arguments);
                    input.shown.iter().for_each(|it| _ = self.cover_possible(it));
                    if name.contains(UNKNOWN) {
                        options(arguments, "-m")
                            .iter()
                            .for_each(|it| _ = self.python_main(it.text()));
                    }
                }
            },
        }
        if name == "tee" { input.clone() } else { Value::unknown() }
    }

    /// The arguments of a program of which nothing is known. It may run any that looks like code,
    /// and it may be a wrapper.
    pub fn given(&mut self, arguments: &[Value]) {
        self.unsure(|run| {
            for (at, word) in arguments.iter().enumerate() {
                if is_runner(word.text()) && !word.text().contains(' ') && at + 1 < arguments.len()
                {
                    run.apart(|run| run.run(&arguments[at..], &Value::default()));
                    break;
                }
                if let Some((line, _)) =
                    option(&arguments[at..], LINE_OPTIONS).filter(|it| it.0.text().contains(' '))
                {
                    run.apart(|run| run.evaluate(Language::Shell, &line, &Value::default()));
                }
                for text in word.texts.iter().filter(|text| !text.contains('\n')) {
                    // A mount is `from:to`, and an entry point is `file:function`.
                    let path = after_equals(text);
                    let start =
                        path.split(':').next().filter(|it| it.len() > 1 && it.len() < path.len());
                    start.into_iter().chain([&*path]).for_each(|it| _ = run.cover_possible(it));
                }
            }
        });
    }

    /// Covers the tests that are named one by one, but not the code that they test.
    pub fn tests(&mut self, arguments: &[Value]) {
        self.is_sure = false;
        for text in arguments.iter().flat_map(|it| &it.texts).filter(|it| !it.contains('*')) {
            for file in self.files(after_equals(text).split("::").next().unwrap_or_default()) {
                if self.looks_like_code(&file) {
                    self.cover(file, Some(Language::Other));
                }
            }
        }
    }

    /// Covers these files whatever they look like.
    pub fn cover_all(&mut self, words: &[Value]) {
        words.iter().for_each(|word| _ = self.run_file(word, &Entry::Script(None)));
    }

    fn source_file(&mut self, file: &Value, arguments: &[Value], input: &Value) {
        if file.text() == "/dev/stdin" {
            self.evaluate(Language::Shell, input, &Value::default());
        } else if !self.run_file(file, &Entry::Sourced) {
            self.lack(file);
        }
        self.given(arguments.get(1..).unwrap_or_default());
    }

    pub fn wrapped(&mut self, name: &str, mut words: &[Value], input: &Value) -> Value {
        // Otherwise `uvx` takes a published package, though the project may have its name.
        let is_local = name == "uvx" && words.iter().any(|it| it.text().starts_with("--from"));
        while let Some((first, rest)) = words.split_first() {
            let text = first.text();
            if let Some((folder, rest)) = option(words, FOLDER_OPTIONS) {
                self.change_folder(&folder);
                words = rest;
            } else if let Some((line, _)) = option(words, "-c -S --call --split-string") {
                return self.evaluate(Language::Shell, &line, input);
            } else if let Some((value, rest)) = option(words, VALUE_OPTIONS)
                .filter(|it| !it.1.is_empty() && !is_runner(it.0.text()))
            {
                // A package that is installed from a folder may be the one that is run.
                let folders = self.folders_at(value.text());
                self.roots.extend(folders);
                self.given(&[value]);
                words = rest;
            } else if let Some((variable, _)) =
                text.split_once('=').filter(|_| !text.starts_with('-'))
            {
                self.environment(variable, &first.map(after_equals));
                words = rest;
            } else if is_in("-m --module", text) && name != "xargs" {
                return self.interpreter("python", Language::Python, words, input);
            } else if text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                && !text.contains('/')
            {
                // What follows an option that is not known may be its value.
                let next = rest.first().map(|it| RepoPath::from(it.text()));
                self.is_sure &= !text.starts_with('-')
                    || next.is_some_and(|it| {
                        is_runner(it.as_str()) || Language::of_ending(&it).is_some()
                    });
                words = rest;
            } else {
                break;
            }
        }
        if name == "xargs" {
            let items = Value { shown: Vec::new(), ..input.split() };
            return self.unsure(|run| run.run(&with_items(words, &items), &Value::default()));
        }
        if let Some(program) = words.first().filter(|_| is_in(MANAGERS, name) || is_local) {
            self.python_command(program.text());
            // These run a script in Python by its bare name.
            if program.text().ends_with(".py") {
                return self.interpreter("python", Language::Python, words, input);
            }
        } else if let Some(package) =
            words.first().filter(|it| is_in("npx bunx pnpx", name) && it.text().starts_with('.'))
        {
            self.javascript_file(package.text());
        }
        self.run(words, input)
    }

    fn shown(&mut self, name: &str, arguments: &[Value], input: &Value) -> Value {
        if is_in("awk gawk jq sed", name) {
            self.cover_all(&options(arguments, "-f --file --from-file"));
        }
        if is_in("grep rg", name) && arguments.iter().any(|it| is_in("-c --count", it.text())) {
            return Value::unknown();
        }
        let files = self.union(operands(arguments));
        let shown = Value { shown: [files.texts, files.shown].concat(), ..Value::unknown() };
        // A filter may pass on the names that it is given.
        let passed = if is_in("cat grep head sort tail uniq", name) {
            input.texts.clone()
        } else {
            Vec::new()
        };
        self.union([&Value { texts: passed, shown: input.shown.clone() }, &shown])
    }

    fn copy(&mut self, name: &str, arguments: &[Value], input: &Value) {
        let mut files: Vec<_> = operands(arguments).collect();
        let Some(to) = files.pop() else { return };
        let from = Value { shown: self.union(files).texts, ..Value::default() };
        self.write(to, if name == "tee" { input } else { &from });
        for file in &from.shown {
            let inside = to.map(|it| format!("{}/{}", it.trim_end_matches('/'), name_of(file)));
            self.write(&inside, &Value { shown: vec![file.clone()], ..Value::default() });
        }
    }

    fn listed(&mut self, arguments: &[Value]) -> Value {
        let named = self.union(operands(arguments));
        self.union([&named, &named.map(|folder| format!("{folder}/*"))])
    }

    /// Gives the patterns of what it finds, and runs what it is told to.
    fn find(&mut self, arguments: &[Value]) -> Value {
        let mut names = options(arguments, "-name -iname");
        if names.is_empty() {
            names.extend(
                options(arguments, "-path").iter().map(|it| it.map(|it| name_of(it).into())),
            );
        }
        if names.is_empty() || arguments.iter().any(|it| is_in("! -not -prune", it.text())) {
            names.push(Value::of("*"));
        }
        let is_flat = options(arguments, "-maxdepth").iter().any(|depth| depth.text() == "1");
        let between = if is_flat { "" } else { "**/" };
        let starts = arguments.iter().skip_while(|it| is_in("-H -L -P", it.text()));
        let folders = self.union(starts.take_while(|it| !it.text().starts_with(['-', '(', '!'])));
        let patterns =
            names.iter().map(|name| folders.map(|it| format!("{it}/{between}{}", name.text())));
        let found = self.union(&patterns.collect::<Vec<_>>());
        for command in arguments.split(|it| is_in("-exec -execdir -ok", it.text())).skip(1) {
            let words = command.split(|it| is_in("; +", it.text())).next().unwrap_or_default();
            self.unsure(|run| run.run(&with_items(words, &found), &Value::default()));
        }
        found
    }

    fn git(&mut self, arguments: &[Value]) -> Value {
        let has = |words| arguments.iter().any(|it| is_in(words, it.text()));
        if has("--show-toplevel") {
            // A plugin is run in the repository of whoever installs it.
            return self
                .home
                .project
                .as_ref()
                .map_or_else(Value::unknown, |_| Value::of(rooted("")));
        } else if has("-c --exec bisect foreach") {
            self.given(arguments);
        }
        // It may test for a script, or check one out.
        self.is_sure = false;
        let paths = self.union(operands(arguments).skip(1));
        match has("show cat-file") {
            true => Value {
                shown: paths.map(|it| it.rsplit(':').next().unwrap_or(it).into()).texts,
                ..Value::unknown()
            },
            false if has("ls-files") => paths,
            false => Value::unknown(),
        }
    }
}

/// The command that `xargs` or `find` runs for these items.
fn with_items(words: &[Value], items: &Value) -> Vec<Value> {
    let is_hole = |word: &Value| word.text() == "{}";
    let filled = words.iter().map(|word| if is_hole(word) { items } else { word });
    filled.chain((!words.iter().any(is_hole)).then_some(items)).cloned().collect()
}
