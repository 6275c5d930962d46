//! What a program imports and starts, as far as its tokens show it. Nothing is evaluated.

mod language;
pub(super) mod tokens;

use std::cell::LazyCell;

use foldhash::HashMap;

pub use self::language::Language;
use self::tokens::Token::{self, Mark, Name, Text};
pub use self::tokens::UNKNOWN;
use crate::base::slices::is_in;

/// How many tokens of one call or list are read.
const MAX_TOKENS: usize = 512;
/// How much of one file's imports, calls and lists is kept, in bytes. Nested ones repeat each other.
const MAX_KEPT: usize = 1 << 26;
/// A longer string is no path and no command, in bytes.
const MAX_TEXT: usize = 1 << 12;
/// Besides these, any function whose name starts with `run`, `exec` or `spawn` may start a program.
const STARTERS: &str = "Command Popen SourceFileLoader Worker call capture2 capture2e capture3 \
    check_call check_output create_subprocess_exec create_subprocess_shell eval fork getoutput \
    getstatusoutput passthru popen popen3 sh shell shell_exec spec_from_file_location system";
/// A file in Python or JavaScript that mentions none of these starts nothing.
const PROCESSES: &str = "Bun Deno Worker bun child_process cross-spawn eval exec execa execv \
    execvp importlib node:child_process popen runpy shelljs subprocess system zx";
/// Functions that only test, show or compare what they are given.
const HARMLESS: &str = "debug endsWith endswith error exists existsSync includes info isfile log \
    print startsWith startswith warn warning write";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// As they are written. Python's `from .a import b` gives `.a.b`.
    pub imports: Vec<String>,
    pub commands: Vec<Start>,
    /// The other strings, of which any may be what a variable holds. Parts of a path are joined.
    pub texts: Vec<String>,
    /// The lists that start with a string, of which any may be a command.
    pub lists: Vec<Vec<String>>,
    /// Whether it changes where modules are looked for.
    pub extends_path: bool,
    /// Whether it has too many imports, calls and lists, so that the rest was not read.
    pub is_cut: bool,
}

/// A call that starts a program.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Start {
    /// A line for a shell, or a program and its arguments.
    pub words: Vec<String>,
    pub folder: Option<String>,
}

impl Source {
    pub fn read(code: &str, language: Language) -> Self {
        let tokens = tokens::tokens(code, language);
        let is_process = |token: &Token| match token {
            Name(name) => is_in(PROCESSES, name),
            Text(text) => is_in(PROCESSES, text),
            Mark(_) => false,
        };
        let may_start = !matches!(language, Language::Python | Language::JavaScript)
            || tokens.iter().any(is_process);
        let fixed = LazyCell::new(|| fixed_lists(&tokens));
        let (mut source, mut kept) = (Self::default(), 0);
        for at in 0..tokens.len() {
            let (before, rest) = tokens.split_at(at);
            let rest = &rest[..rest.len().min(MAX_TOKENS)];
            let mut keep = |texts: &[String]| {
                let size: usize = texts.iter().map(|text| size_of::<String>() + text.len()).sum();
                kept += size + MAX_TOKENS;
            };
            let names = imports(before, rest, language);
            if !names.is_empty() {
                keep(&names);
                source.imports.extend(names);
            }
            let mut command = may_start.then(|| start(before, rest, language)).flatten();
            if let Some(Start { words, .. }) = command.as_mut().filter(|it| it.words.len() > 1)
                && let [_, Mark('('), Text(_), Mark(','), Name(function), Mark('('), ..] = rest
                && let Some(Some(list)) = fixed.get(function)
            {
                // The call's own word stays, for whatever is added to its result.
                words.splice(1..1, arguments(list).words);
            }
            source.commands.extend(command.inspect(|it| keep(&it.words)));
            match rest {
                [Mark('['), Mark('\n'), Text(_), ..] | [Mark('['), Text(_), ..] => {
                    let list = arguments(&rest[1..]).words;
                    keep(&list);
                    source.lists.push(list);
                }
                [Text(text), ..] if text.len() <= MAX_TEXT => source.add_text(before, text),
                [Name("sys"), Mark('.'), Name("path"), ..]
                | [Name("path"), Mark('.'), Name("append" | "insert"), ..]
                | [Name("LOAD_PATH" | "$LOAD_PATH" | "addsitedir"), ..]
                | [Name("use"), Name("lib"), ..] => source.extends_path = true,
                _ => {}
            }
            if kept > MAX_KEPT {
                return Self { is_cut: true, ..source };
            }
        }
        source
    }

    fn add_text(&mut self, before: &[Token], text: &str) {
        if matches!(before, [.., Name(name), Mark('(')] if is_in(HARMLESS, name)) {
            return;
        }
        let mut path = text.to_owned();
        self.texts.push(path.clone());
        for pair in before.rchunks_exact(2).take(4) {
            let [Text(folder), Mark('/' | ',')] = pair else { break };
            path = format!("{folder}/{path}");
            self.texts.push(path.clone());
        }
    }
}

/// What the statement at the start of `rest` imports.
fn imports(before: &[Token], rest: &[Token], language: Language) -> Vec<String> {
    use Language::{Go, JavaScript, Lua, Perl, Php, Python, Ruby};
    let first = |tokens| arguments(tokens).words.into_iter().take(1).collect();
    let starts_statement = matches!(before, [] | [.., Mark('\n' | ';' | ':')]);
    match (language, rest) {
        (Python, [Name("import"), names @ ..]) if starts_statement => modules(names),
        (Python, [Name("from"), rest @ ..]) if starts_statement => {
            let Some(at) = rest.iter().position(|it| *it == Name("import")) else { return vec![] };
            let from = modules(&rest[..at]).concat();
            let dot = if from.ends_with('.') { "" } else { "." };
            modules(&rest[at + 1..]).iter().map(|name| format!("{from}{dot}{name}")).collect()
        }
        (Python, [Name("import_module" | "__import__" | "run_module"), Mark('('), rest @ ..])
        | (JavaScript, [Name("require" | "import"), Mark('('), rest @ ..]) => first(rest),
        // What it makes may have any name.
        (JavaScript, [Name("createRequire"), Mark('('), ..])
            if !matches!(before, [.., Name("require"), Mark('=')]) =>
        {
            vec![UNKNOWN.into()]
        }
        (JavaScript, [Name("import"), Text(path), ..]) => vec![path.clone()],
        (
            JavaScript,
            [Name("from"), Text(path), ..] | [Name("from"), Mark('\n'), Text(path), ..],
        ) => {
            // An import of types is gone before anything runs.
            let mut near = before.windows(2).rev().take(MAX_TOKENS);
            let opening = near.find(|pair| matches!(pair[0], Name("import" | "export")));
            let is_type = opening.is_some_and(|pair| pair[1] == Name("type"))
                && before.last() != Some(&Name("type"));
            Vec::from_iter((!is_type).then(|| path.clone()))
        }
        (Go, [Name("import"), rest @ ..]) => {
            let end = Mark(if rest.first() == Some(&Mark('(')) { ')' } else { '\n' });
            let listed = rest.iter().take_while(|token| **token != end);
            listed
                .filter_map(|it| if let Text(path) = it { Some(path.clone()) } else { None })
                .collect()
        }
        (Perl, [Name("use"), Name("base" | "parent"), Text(name), ..]) => {
            vec![name.replace("::", "/")]
        }
        (Perl, [Name("use" | "require"), Name(_), ..]) => {
            let parts =
                rest[2..].chunks(3).take_while(|it| it.starts_with(&[Mark(':'), Mark(':')]));
            let name = rest.get(1..2 + 3 * parts.count()).unwrap_or_default();
            vec![modules(name).concat().replace("::", "/")]
        }
        (Ruby | Perl | Php | Lua, [Name(name), rest @ ..])
            if is_in(
                "autoload dofile include include_once load loadfile require require_once require_relative",
                name,
            ) || (language == Perl && *name == "do") =>
        {
            let mut line =
                rest.split(|it| matches!(it, Mark('\n' | ';') | Name("if" | "or" | "unless")));
            // Ruby's `include` takes a constant, and its `load` is the name of many methods.
            let is_loaded = name.starts_with("require") && !matches!(before, [.., Mark('.')]);
            let line = line
                .next()
                .filter(|it| is_loaded || it.iter().any(|token| matches!(token, Text(_))));
            Vec::from_iter(line.map(|line| value(line.strip_prefix(&[Mark('(')]).unwrap_or(line))))
        }
        _ => Vec::new(),
    }
}

/// The dotted names in a list such as `a.b as c, d`.
fn modules(tokens: &[Token]) -> Vec<String> {
    let is_bracketed = tokens.first() == Some(&Mark('('));
    let ends = |it: &Token| matches!(it, Mark(')' | ';')) || !is_bracketed && *it == Mark('\n');
    let list = tokens.split(ends).next().unwrap_or_default();
    let name = |item: &[Token]| {
        let parts = item.iter().take_while(|it| **it != Name("as")).map(|token| match token {
            Name(name) => name,
            Mark('.') => ".",
            Mark(':') => ":",
            _ => "",
        });
        parts.collect()
    };
    list.split(|it| *it == Mark(',')).map(name).collect()
}

/// The program that the call at the start of `rest` starts.
fn start(before: &[Token], rest: &[Token], language: Language) -> Option<Start> {
    let line = |text: &String| Some(Start { words: vec![text.clone()], folder: None });
    let is_starter = |name: &str| {
        is_in(STARTERS, name) || ["run", "exec", "spawn"].iter().any(|it| name.starts_with(it))
    };
    // These methods also belong to patterns, functions and event loops.
    let is_other = |name: &str| match before {
        [.., Name("def" | "function" | "func")] => true,
        [.., Name("asyncio"), Mark('.')] => name == "run",
        [.., Name(owner), Mark('.')]
            if is_in("childProcess child_process cp shell sp subprocess", owner) =>
        {
            false
        }
        [.., Mark('.')] if name == "exec" => !matches!(rest, [_, _, Text(_) | Mark('`'), ..]),
        [.., Mark('.')] => matches!(name, "call" | "eval" | "execute"),
        _ => false,
    };
    match rest {
        [Name("$" | "execa"), Mark('`'), Text(text), ..] => line(text),
        [Mark('`'), Text(text), ..] if !matches!(language, Language::JavaScript | Language::Go) => {
            line(text)
        }
        [Name(name), Mark('('), rest @ ..] if is_starter(name) && !is_other(name) => {
            let mut start = arguments(rest);
            // These take a module's name before its path.
            if is_in("SourceFileLoader spec_from_file_location", name) && !start.words.is_empty() {
                start.words.remove(0);
            }
            Some(start)
        }
        [Name("system" | "exec" | "sh"), Text(_), ..] => {
            rest[1..].split(|it| matches!(it, Mark('\n' | ';'))).next().map(arguments)
        }
        _ => None,
    }
}

/// For each JavaScript function that does nothing but return a list, the tokens from its first item on.
fn fixed_lists<'t, 'a>(tokens: &'t [Token<'a>]) -> HashMap<&'a str, Option<&'t [Token<'a>]>> {
    let mut lists = HashMap::default();
    for at in 0..tokens.len() {
        let rest = &tokens[at..tokens.len().min(at + MAX_TOKENS)];
        let [Name("function"), Name(name), rest @ ..] = rest else { continue };
        let body = rest.iter().position(|it| *it == Mark('{')).map(|open| &rest[open + 1..]);
        let list = match body.map(|it| it.strip_prefix(&[Mark('\n')]).unwrap_or(it)) {
            Some([Name("return"), Mark('['), items @ ..]) => Some(items),
            _ => None,
        };
        // Of two functions with one name, either may be meant.
        lists.entry(*name).and_modify(|it| *it = None).or_insert(list);
    }
    lists
}

/// The values up to the closing bracket. A list among them gives its items.
fn arguments(tokens: &[Token]) -> Start {
    let (mut start, mut from, mut lists, mut depth) = (Start::default(), 0, 0_usize, 0_usize);
    let mut add = |item: &[Token]| match item {
        [] => {}
        [Name("cwd"), Mark('=' | ':'), rest @ ..] => start.folder = Some(value(rest)),
        [Name("args" | "cmd"), Mark('=' | ':'), rest @ ..] if !rest.is_empty() => {
            start.words.push(value(rest))
        }
        [Name(_), Mark('=' | ':'), ..] => {}
        _ => start.words.push(value(item)),
    };
    for (at, token) in tokens.iter().chain([&Mark(')')]).enumerate() {
        let item = &tokens[from.min(at)..at];
        let opens_list = matches!(item, [] | [Name("args" | "cmd"), Mark('=' | ':')]);
        match token {
            Mark('\n') if item.is_empty() => {}
            Mark('[' | '{' | '(') if depth == 0 && opens_list => lists += 1,
            Mark('[' | '{' | '(') => {
                depth += 1;
                continue;
            }
            Mark(']' | '}' | ')') if depth > 0 => {
                depth -= 1;
                continue;
            }
            Mark(']' | '}' | ')') => {
                add(item);
                let Some(outer) = lists.checked_sub(1) else { break };
                lists = outer;
            }
            Mark(',') if depth == 0 => add(item),
            _ => continue,
        }
        from = at + 1;
    }
    start
}

/// What an expression may come to. Its strings are taken for the parts of a path, unless they are
/// added to each other.
fn value(tokens: &[Token]) -> String {
    match tokens {
        [Name("sys"), Mark('.'), Name("executable"), ..] => return "python".into(),
        [Name("process"), Mark('.'), Name("execPath"), ..] => return "node".into(),
        [Name("new"), Name("URL"), Mark('('), Text(path), ..] => return path.clone(),
        _ => {}
    }
    let (mut text, mut last) = (String::new(), ' ');
    for token in tokens {
        let is_open = text.ends_with(UNKNOWN);
        match token {
            Text(part) if text.is_empty() || last == '+' => text.push_str(part),
            Text(part) if !is_in("utf8 utf-8 r rb", part) => text.extend(["/", part]),
            // `expand_path` takes its folder last.
            Name("__dir__" | "__FILE__") if !text.is_empty() => {}
            Name("format") => return text.replace("{}", &UNKNOWN.to_string()),
            Name(_) if text.is_empty() || last == '+' && !is_open => text.push(UNKNOWN),
            Name(_) if "/,".contains(last) && !is_open => text.extend(['/', UNKNOWN]),
            Mark('\n' | '`') => continue,
            _ => {}
        }
        last = if let Mark(mark) = token { *mark } else { ' ' };
    }
    text
}
