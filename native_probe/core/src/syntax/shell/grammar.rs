//! From tree-sitter's syntax tree to pipelines.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::parts::{Command, Pipeline, Redirect, Word};
use super::rough::words;
use crate::base::slices::range_of;

/// Longer code is not parsed.
pub const MAX_BYTES: usize = 1 << 14;
/// Nor is code with a deeper syntax tree, which is read by recursion. Each `&&` is a level.
pub const MAX_DEPTH: usize = 100;
/// Nor is code with more of these marks. The grammar can read them in several ways, and takes time
/// by the square of their number.
const MAX_MARKS: usize = 256;
const MARKS: [char; 7] = ['|', '`', '<', '>', '(', '[', '{'];
/// The lexer may search ahead from every token. It gets the code in chunks, so that it can be
/// stopped when it has read the whole this many times. Ordinary code takes one or two.
const MAX_PASSES: usize = 16;
const CHUNK: usize = 64;

/// `mask` may replace bytes before the parser sees them. Texts are still slices of `source`.
pub(super) fn parse(source: &str, mask: fn(&mut [u8])) -> Option<Vec<Pipeline<'_>>> {
    if source.len() > MAX_BYTES || source.matches(MARKS).count() > MAX_MARKS {
        return None;
    }
    // The grammar's C code passes characters to `isdigit` and `iswalpha`. Beyond ASCII, the first
    // reads out of bounds and the second depends on the locale. To a shell they are all letters.
    let plain = |byte: u8| match byte {
        b'\r' => b' ',
        b'\t' | b'\n' | b' '..=b'~' => byte,
        _ => b'_',
    };
    let mut code: Vec<u8> = source.bytes().map(plain).collect();
    mask(&mut code);
    let tree = tree(&code)?;
    let is_whole = !tree.root_node().has_error() && is_shallow(tree.root_node(), MAX_DEPTH);
    is_whole.then(|| Reader { source }.within(tree.root_node()))
}

/// Gives up at an error, because recovering from errors is what takes the parser longest.
fn tree(code: &[u8]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let reads = Cell::new(0);
    let is_spent = || reads.get() > MAX_PASSES * (code.len() / CHUNK + 4);
    let mut read = |at: usize, _| {
        reads.set(reads.get() + 1);
        let rest = code.get(at..).filter(|_| !is_spent()).unwrap_or_default();
        &rest[..rest.len().min(CHUNK)]
    };
    let mut stop = |state: &ParseState| match state.has_error() || is_spent() {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let options = ParseOptions::new().progress_callback(&mut stop);
    parser.parse_with_options(&mut read, None, Some(options)).filter(|_| !is_spent())
}

fn is_shallow(node: Node, depth: usize) -> bool {
    depth > 0 && children(node).into_iter().all(|child| is_shallow(child, depth - 1))
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

struct Reader<'a> {
    source: &'a str,
}

impl<'a> Reader<'a> {
    /// The pipelines that are children of `node`.
    fn within(&self, node: Node) -> Vec<Pipeline<'a>> {
        let mut found = Vec::new();
        self.sequence(node, &mut found);
        found
    }

    /// The grammar reads `a && b 2>&1 | c` as `(a && b) 2>&1 | c`, and a shell does not. So the
    /// tree is flattened, and a pipe or a redirection applies to the last command before it.
    fn sequence(&self, node: Node, found: &mut Vec<Pipeline<'a>>) {
        let mut is_piped = false;
        for child in children(node) {
            let start = found.len();
            match child.kind() {
                "|" | "|&" => is_piped = true,
                _ => self.statement(child, found),
            }
            if is_piped && (1..found.len()).contains(&start) {
                let (next, last) = (found.remove(start), &mut found[start - 1]);
                last.text = self.covering(last.text, next.text);
                last.commands.extend(next.commands);
                is_piped = false;
            }
        }
    }

    fn statement(&self, node: Node, found: &mut Vec<Pipeline<'a>>) {
        let mut command = Command { text: self.text(node), ..Command::default() };
        match node.kind() {
            "list" | "pipeline" | "redirected_statement" | "negated_command" => {
                return self.sequence(node, found);
            }
            "file_redirect" | "herestring_redirect" | "heredoc_redirect" => {
                return self.redirect_last(node, found);
            }
            "command"
            | "declaration_command"
            | "unset_command"
            | "test_command"
            | "variable_assignments" => {
                children(node).into_iter().for_each(|child| self.part(child, &mut command));
            }
            "variable_assignment" => self.part(node, &mut command),
            "function_definition" => command.nested = self.within(node),
            "for_statement" => {
                let is_word =
                    |it: &Node| it.is_named() && !matches!(it.kind(), "do_group" | "comment");
                let words = children(node).into_iter().filter(is_word);
                command.each = words.map(|word| self.word(word)).collect();
                for child in children(node) {
                    match child.kind() {
                        "do_group" => self.statement(child, &mut command.body),
                        _ => self.substitutions(child, &mut command.nested),
                    }
                }
            }
            "compound_statement"
            | "subshell"
            | "if_statement"
            | "elif_clause"
            | "else_clause"
            | "case_statement"
            | "case_item"
            | "c_style_for_statement"
            | "while_statement"
            | "do_group" => command.body = self.within(node),
            // This is a keyword, a comment, or a word such as the list of a `for`.
            _ => {
                self.substitutions(node, &mut command.nested);
                if command.nested.is_empty() {
                    return;
                }
            }
        }
        found.push(Pipeline { text: command.text, commands: vec![command] });
    }

    fn part(&self, node: Node, command: &mut Command<'a>) {
        match node.kind() {
            "comment" => return,
            "file_redirect" | "herestring_redirect" => return self.redirect(node, command),
            "unary_expression" | "binary_expression" => {
                return children(node).into_iter().for_each(|child| self.part(child, command));
            }
            "variable_assignment" if command.words.is_empty() => {
                command.assignments.push(self.word(node));
            }
            _ => command.words.push(self.word(node)),
        }
        self.substitutions(node, &mut command.nested);
    }

    fn redirect_last(&self, node: Node, found: &mut Vec<Pipeline<'a>>) {
        let text = self.text(node);
        // A redirection may stand alone.
        if found.is_empty() || node.prev_sibling().is_none() {
            found.push(Pipeline { text, commands: vec![Command { text, ..Command::default() }] });
        }
        if let Some(last) = found.last_mut()
            && let Some(command) = last.commands.last_mut()
        {
            last.text = self.covering(last.text, text);
            command.text = self.covering(command.text, text);
            self.redirect(node, command);
        }
        // The rest of a here-document's first line is among its children.
        if node.kind() == "heredoc_redirect" {
            self.sequence(node, found);
        }
    }

    fn redirect(&self, node: Node, command: &mut Command<'a>) {
        let parts = children(node);
        let Some(at) = parts.iter().position(|part| !part.is_named()) else { return };
        let target = parts.get(at + 1);
        command.redirects.push(Redirect {
            operator: self.covering(self.text(parts[0]), self.text(parts[at])),
            target: target.map(|&target| self.word(target)),
            document: parts.iter().find(|it| it.kind() == "heredoc_body").map(|&it| self.text(it)),
        });
        if let Some(&target) = target.filter(|_| node.kind() != "heredoc_redirect") {
            self.substitutions(target, &mut command.nested);
            // The grammar counts the arguments that follow a redirection as a part of it.
            parts[at + 2..].iter().for_each(|&part| self.part(part, command));
        }
    }

    fn substitutions(&self, node: Node, found: &mut Vec<Pipeline<'a>>) {
        match node.kind() {
            "command_substitution" | "process_substitution" => found.extend(self.within(node)),
            _ => children(node).into_iter().for_each(|child| self.substitutions(child, found)),
        }
    }

    /// A word with a space outside its quotes, as in `$(a b)`, stays as it is written.
    fn word(&self, node: Node) -> Word<'a> {
        let text = self.text(node);
        let mut values = words(text);
        let value = values.next().filter(|_| values.next().is_none());
        let substitutions = self.substituted(node);
        Word { text, value: value.unwrap_or(Cow::Borrowed(text)), substitutions }
    }

    fn substituted(&self, node: Node) -> Vec<&'a str> {
        match node.kind() {
            "command_substitution" | "process_substitution" => vec![self.text(node).trim_start()],
            _ => children(node).into_iter().flat_map(|child| self.substituted(child)).collect(),
        }
    }

    fn text(&self, node: Node) -> &'a str {
        let inside = |at: &usize| self.source.is_char_boundary(*at);
        let start = (0..=node.start_byte()).rfind(inside).unwrap_or(0);
        &self.source[start..(start..=node.end_byte()).rfind(inside).unwrap_or(start)]
    }

    fn covering(&self, first: &str, second: &str) -> &'a str {
        let (first, second) = (range_of(self.source, first), range_of(self.source, second));
        &self.source[first.start.min(second.start)..first.end.max(second.end)]
    }
}
