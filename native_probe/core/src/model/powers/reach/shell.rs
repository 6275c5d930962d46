//! Follows shell code: its variables, its current folder, and what each command passes to the next.

use super::paths::{distinct, name_of};
use super::programs::{MESSAGES, TESTS};
use super::run::Run;
use super::search::{Entry, SHELL_BYTE, STEP};
use super::words::{OVERFLOW, Value};
use crate::base::path::RepoPath;
use crate::base::slices::is_in;
use crate::syntax::shell::{self, Command, Piece, Pipeline, Script, Word};
use crate::syntax::source::{Language, UNKNOWN};

const DECLARATIONS: &str = "declare export local readonly typeset";

impl Run<'_> {
    /// Gives what the code prints.
    pub fn shell(&mut self, code: &str, input: &Value) -> Value {
        self.nested(STEP + SHELL_BYTE * code.len(), |run| {
            let (pieces, first) = (shell::pieces(code), run.folders.clone());
            let output = run.pieces(&pieces, input);
            // A function runs with the variables and in the folder that later lines give it.
            let has_function = code.lines().any(|line| function_name(line).is_some());
            if has_function && run.spend(SHELL_BYTE * code.len() / 2) {
                run.folders = distinct(first.into_iter().chain(run.folders.clone()));
                run.unsure(|run| run.pieces(&pieces, input));
            }
            output
        })
    }

    fn pieces(&mut self, pieces: &[Piece], input: &Value) -> Value {
        let mut outputs = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Whole(script) => outputs.push(self.script(script, input)),
                Piece::Line(line) => self.fragment(line, &outputs),
            }
        }
        self.union(&outputs)
    }

    /// A line for a shell, and then any further arguments.
    pub fn line_with(&mut self, texts: &[&str]) {
        let Some((&first, rest)) = texts.split_first() else { return };
        // Without a shell, a space is a part of the program's path.
        let is_line = first.contains(|c: char| c.is_whitespace() || "\"';&|<>(`".contains(c));
        let whole = self.expand_plain(first);
        let is_path = whole.texts.iter().any(|text| !self.files(text).is_empty());
        if is_line && !is_path {
            let quoted = rest.iter().map(|text| format!(" \"{}\"", text.replace('"', "\\\"")));
            self.shell(&(first.to_owned() + &quoted.collect::<String>()), &Value::default());
        } else {
            let words: Vec<_> = texts.iter().map(|text| self.expand_plain(text)).collect();
            self.run(&words, &Value::default());
        }
    }

    fn script(&mut self, script: &Script, input: &Value) -> Value {
        self.sequence(script, &Vec::from_iter(&script.pipelines), input)
    }

    /// Nothing shows which block it belongs to, so any of the `earlier` output may pass through it.
    fn fragment(&mut self, line: &str, earlier: &[Value]) {
        (self.is_conditional, self.is_sure) = (true, false);
        let completed = shell::completed(line);
        let script = Script::parse(&completed);
        if !script.is_parsed {
            return self.unparsed(line);
        }
        let passes_on = completed.starts_with(':') && completed.contains('|');
        let input = if passes_on { self.union(earlier) } else { Value::default() };
        self.script(&script, &input);
    }

    /// Any word that names code may run it, and any command may be whole.
    pub fn unparsed(&mut self, line: &str) {
        let bare = line.replace(['"', '\''], "");
        for word in bare.split(|c: char| c.is_whitespace() || "&|;<>()`=,".contains(c)) {
            let word = self.expand_plain(word);
            word.texts.iter().for_each(|text| _ = self.cover_code(text));
        }
        for pipeline in &Script::split(line).pipelines {
            let mut passed = Value::default();
            for command in &pipeline.commands {
                let words = command.words.iter().map(|word| self.expand_plain(&word.value));
                let words: Vec<_> = words.collect();
                passed = self.unsure(|run| run.run(&words, &passed));
            }
        }
    }

    /// A line of PowerShell or of a batch file.
    pub fn windows_line(&mut self, line: &str) {
        let line = line.trim().trim_start_matches('@').replace("%~dp0", "$PSScriptRoot/");
        let first = line.split([' ', '\t']).next().unwrap_or_default().to_lowercase();
        let is_message = is_in("echo rem throw", &first) || first.starts_with("write-");
        if line.starts_with(['#'])
            || line.starts_with("::")
            || is_message && !line.contains(['|', ';', '&'])
        {
            return;
        }
        self.is_conditional = true;
        if self.spend(STEP + line.len()) {
            // `Join-Path $PSScriptRoot lib.ps1` has a path in two words.
            self.folders = self.nearby();
            self.unparsed(&line.replace('\\', "/"));
        }
    }

    fn sequence(&mut self, script: &Script, pipelines: &[&Pipeline], input: &Value) -> Value {
        let (mut outputs, was_conditional) = (Vec::new(), self.is_conditional);
        let mut is_tested = false;
        for pipeline in pipelines {
            let before = script.before(pipeline.text).trim_end();
            is_tested = before.ends_with("||") || is_tested && before.ends_with("&&");
            // After `&&`, a `cd` is sure for the rest of its line, and a variable outlives that line.
            let is_set = before.ends_with("&&")
                && pipeline
                    .commands
                    .iter()
                    .all(|it| it.program().is_none_or(|it| is_in(DECLARATIONS, it)));
            self.is_conditional = was_conditional || is_tested || is_set;
            // `cd "$dir" || exit` gives up only if the folder is gone.
            let program = pipeline.commands.last().and_then(Command::program).unwrap_or_default();
            self.is_sure &= !is_tested || is_in("exit return true :", program);
            let mut passed = input.clone();
            for command in &pipeline.commands {
                passed = self.command(script, command, &passed);
            }
            outputs.push(passed);
            is_tested |= is_in(TESTS, program) || is_in("command grep rg", program);
            self.is_sure &= !is_in(TESTS, program) && !is_in("command grep rg", program);
        }
        self.is_conditional = was_conditional;
        self.union(&outputs)
    }

    fn command(&mut self, script: &Script, command: &Command, input: &Value) -> Value {
        let is_function = command.words.is_empty() && function_name(command.text).is_some();
        let outputs = self.substitutions(script, command, is_function);
        let mut input = input.clone();
        for redirect in command.redirects.iter().filter(|it| it.operator.contains('<')) {
            let target = redirect.target.as_ref().map(|word| self.word(word, &outputs));
            input = match (redirect.document, target) {
                // Quotes around its name keep a here-document as it is written.
                (Some(text), _)
                    if redirect.target.as_ref().is_some_and(|it| it.text != it.value) =>
                {
                    Value::of(text)
                }
                (Some(text), _) => {
                    // The grammar finds only the substitutions that are written `$(…)`.
                    for code in text.replace("\\`", "").split('`').skip(1).step_by(2) {
                        self.unsure(|run| run.apart(|run| run.shell(code, &Value::default())));
                    }
                    self.expand_plain(text)
                }
                (_, Some(word)) if redirect.operator == "<<<" => word,
                (_, Some(word))
                    if redirect.target.as_ref().is_some_and(|it| it.text.starts_with("<(")) =>
                {
                    word
                }
                (_, word) => Value { shown: word.unwrap_or_default().texts, ..Value::unknown() },
            };
        }
        let is_export = is_in(DECLARATIONS, command.program().unwrap_or_default());
        let declared = command.words.iter().skip(1).filter(|_| is_export);
        let is_passed = command.program().is_some_and(|it| !is_export || it == "export");
        for word in command.assignments.iter().chain(declared) {
            let is_brief = command.program().is_some() && !is_export;
            self.assign(word.text, &outputs, is_passed, is_brief);
        }
        if let [name, list @ ..] = &command.each[..] {
            let list: Vec<_> = list.iter().map(|word| self.word(word, &outputs)).collect();
            let each = self.union(&list);
            self.variables.insert(name.text.into(), each);
        }
        let output = if !command.body.is_empty() {
            self.compound(script, command, &input)
        } else if command.words.is_empty() || is_export {
            input
        } else {
            let mut words = Vec::new();
            for (at, word) in command.words.iter().enumerate() {
                let value = self.expand(word.text, &outputs);
                // A variable may hold a whole command, as in `PYTHON="uv run python"`.
                match (at, &value.texts[..]) {
                    (0, [_, ..]) if word.text.starts_with('$') || word.text.contains("[@]") => {
                        words.push(self.commands_in(value, &command.words[1..], &outputs))
                    }
                    _ => words.push(self.word(word, &outputs)),
                }
            }
            self.run(&words, &input)
        };
        for redirect in
            command.redirects.iter().filter(|it| matches!(it.operator, ">" | ">>" | "1>"))
        {
            let target = redirect.target.as_ref().map(|word| self.word(word, &outputs));
            self.write(&target.unwrap_or_default(), &output);
        }
        output
    }

    /// Runs each text of `program` that has several words, and gives the others.
    fn commands_in(&mut self, program: Value, rest: &[Word], outputs: &[(&str, Value)]) -> Value {
        for line in program.texts.iter().filter(|text| text.contains(char::is_whitespace)) {
            let mut words = Vec::from_iter(line.split_whitespace().map(Value::of));
            words.extend(rest.iter().map(|word| self.word(word, outputs)));
            self.unsure(|run| run.run(&words, &Value::default()));
        }
        program
    }

    /// Notes what a file holds now, in case it is run later.
    pub fn write(&mut self, to: &Value, contents: &Value) {
        for path in to.texts.iter().filter(|path| !path.starts_with("/dev/")) {
            self.is_sure = false;
            let known = self.written.remove(path).unwrap_or_default();
            let both = self.union([&known, contents]);
            self.written.insert(path.clone(), both);
        }
    }

    /// Reads what is nested in a command, and gives each substitution with what it prints.
    fn substitutions<'s>(
        &mut self,
        script: &Script,
        command: &Command<'s>,
        is_function: bool,
    ) -> Vec<(&'s str, Value)> {
        let targets = command.redirects.iter().filter_map(|redirect| redirect.target.as_ref());
        let words = command.assignments.iter().chain(&command.words).chain(&command.each);
        let (mut outputs, mut others) = (Vec::new(), Vec::from_iter(&command.nested));
        for &text in words.chain(targets).flat_map(|word| &word.substitutions) {
            let own;
            (own, others) = others.iter().partition::<Vec<_>, _>(|pipeline| {
                script.span_of(text).contains(&script.span_of(pipeline.text).start)
            });
            let output = self.apart(|run| run.sequence(script, &own, &Value::default()));
            outputs.push((text, output));
        }
        if !others.is_empty() {
            let was_conditional = std::mem::replace(&mut self.is_conditional, true);
            let output = self.unsure(|run| run.sequence(script, &others, &Value::default()));
            self.is_conditional = was_conditional;
            let name = function_name(command.text).filter(|_| is_function);
            self.functions.extend(name.map(|name| (name.to_owned(), output)));
        }
        outputs
    }

    fn compound(&mut self, script: &Script, command: &Command, input: &Value) -> Value {
        let body = Vec::from_iter(&command.body);
        if command.text.starts_with('(') {
            let texts = self.variables.values().flat_map(|it| it.texts.iter().chain(&it.shown));
            return self.nested(texts.map(|it| 8 + it.len() / 8).sum(), |run| {
                let kept = run.variables.clone();
                let output = run.apart(|run| run.sequence(script, &body, input));
                run.variables.extend(kept);
                output
            });
        }
        let was_conditional = self.is_conditional;
        self.is_sure &= command.text.starts_with('{');
        self.is_conditional |= !command.text.starts_with('{');
        let output = self.sequence(script, &body, input);
        self.is_conditional = was_conditional;
        output
    }

    fn word(&mut self, word: &Word, outputs: &[(&str, Value)]) -> Value {
        let value = self.expand(word.text, outputs);
        let is_split = word.text.starts_with(['$', '`']) && !word.text.contains(['"', '\'']);
        if is_split || word.text.contains("[@]") {
            self.union([&value, &value.split()])
        } else {
            value
        }
    }

    /// `is_passed` says whether programs get the variable, and `is_brief` whether only one does.
    fn assign(&mut self, text: &str, outputs: &[(&str, Value)], is_passed: bool, is_brief: bool) {
        let (name, written) = text.split_once('=').unwrap_or((text, ""));
        let (name, is_added) = (name.trim_end_matches('+'), name.ends_with('+'));
        if text.contains('=') {
            let list = written.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
            let value = self.expand(list.unwrap_or(written), outputs);
            let known =
                self.variables.remove(name).filter(|_| is_added || is_brief || self.is_conditional);
            let value = self.union([&value].into_iter().chain(&known));
            self.variables.insert(name.into(), value);
        }
        let Some(value) = self.variables.get(name).cloned() else { return };
        if is_passed && name != "PATH" {
            self.environment(name, &value);
        } else if self.entry == Some(&Entry::Sourced) {
            // The script that reads this one may run it.
            let is_script =
                |text: &&String| Language::of_ending(&RepoPath::from(name_of(text))).is_some();
            value.texts.iter().filter(is_script).for_each(|text| _ = self.cover_code(text));
        }
    }

    /// Runs a value as code, as `eval` and `sh -c` do.
    pub fn evaluate(&mut self, language: Language, code: &Value, input: &Value) -> Value {
        // A long message that is filled into a program in another language is no code.
        let is_filled = language != Language::Shell && code.text().contains(|c| c != UNKNOWN);
        let shown =
            Value::any(code.shown.iter().filter(|it| !is_filled || *it != OVERFLOW).cloned());
        let entry = if language == Language::Shell {
            Entry::Sourced
        } else {
            Entry::Script(Some(language))
        };
        self.run_file(&shown, &entry);
        let mut outputs = Vec::new();
        for text in &code.texts {
            match language {
                _ if text.chars().all(|c| c == UNKNOWN) => self.ran_unknown = true,
                Language::Shell => outputs.push(self.shell(text, input)),
                _ => self.unsure(|run| run.nested(text.len(), |run| run.code(language, text))),
            }
        }
        self.union(&outputs)
    }

    /// What `echo` and the like print.
    pub fn printed(&mut self, program: &str, arguments: &[Value]) -> Value {
        debug_assert!(is_in(MESSAGES, program));
        let is_format = |at: usize, it: &Value| {
            at == 0 && (it.text().starts_with('-') || program == "printf" && arguments.len() > 1)
        };
        let words = arguments.iter().enumerate().filter(|(at, it)| !is_format(*at, it));
        let words: Vec<_> = words.map(|(_, word)| word).collect();
        let line = Value::of(Vec::from_iter(words.iter().map(|word| word.text())).join(" "));
        let each =
            words.iter().copied().filter(|word| word.texts.len() > 1 || !word.shown.is_empty());
        self.union([&line].into_iter().chain(each))
    }
}

/// The name of the function that `text` defines.
fn function_name(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let rest = text.strip_prefix("function ").unwrap_or(text).trim_start();
    let (name, after) = rest.split_at(rest.find([' ', '(', '{', '=', '\n'])?);
    let is_defined = rest.len() < text.len() || after.trim_start().starts_with("()");
    (is_defined && !name.is_empty()).then_some(name)
}
