//! The one pass over a document's Markdown, which collects all that the rules need from it.

use std::ops::Range;
use std::sync::OnceLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::blocks::Blocks;
use super::header::Header;
use super::inline::Inline;
use super::mention::{self, Mention};
use super::outline::{Outline, Outliner};
use super::statements::{Cell, Statements};
use super::wikilink::Wikilink;
use crate::syntax::field;
use crate::syntax::text::Text;

/// The extensions that GitHub renders.
const GITHUB: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

/// Once references have repeated as many bytes of their definitions as the Markdown has, and at
/// least this many, the parser takes the rest of them for plain text.
const LEAST_EXPANSION: usize = 100_000;

#[derive(Debug, Default)]
pub struct Body {
    pub outline: Outline,
    pub wikilinks: Vec<Wikilink>,
    pub mentions: Vec<Mention>,
    /// How many validity fields stand where no fact is read.
    pub stray_validity: usize,
    blocks: OnceLock<Blocks>,
}

impl Body {
    /// They are read when first asked for, from the text and header that this body was read from.
    pub(crate) fn blocks(&self, text: &Text, header: &Header) -> &Blocks {
        self.blocks.get_or_init(|| Blocks::read(events(text, header)))
    }

    /// Reads the Markdown below the frontmatter, and passes its rows and items to `statements`.
    pub(crate) fn read(text: &Text, header: &Header, statements: &mut Statements) -> Self {
        let mut outliner = Outliner::default();
        let mut reader = Reader {
            text,
            header_end: header.end_line,
            statements,
            body: Self::default(),
            inline: Inline::default(),
            in_code_block: false,
            in_table_head: false,
            cells: Vec::new(),
            cells_end: 0,
        };
        for (event, range) in events(text, header) {
            outliner.take(&event, &range, text);
            reader.take(event, range);
        }
        let markdown = text.start_of(header.body_line);
        if outliner.expanded >= (text.as_str().len() - markdown).max(LEAST_EXPANSION) {
            let parser = Parser::new_ext(&text.as_str()[markdown..], GITHUB);
            let definitions = parser.reference_definitions().iter().map(|(_, it)| {
                (text.span(markdown + it.span.start..markdown + it.span.end), &*it.dest)
            });
            outliner.take_definitions(definitions, text);
        }
        let outline = outliner.outline;
        let remarked = outline.links.iter().filter_map(|link| Wikilink::before_remark(link, text));
        reader.body.wikilinks.extend(remarked);
        Self { outline, ..reader.body }
    }
}

/// The Markdown below the frontmatter, with each event's place in the whole text.
pub(crate) fn events<'a>(
    text: &'a Text,
    header: &Header,
) -> impl Iterator<Item = (Event<'a>, Range<usize>)> + use<'a> {
    let start = text.start_of(header.body_line);
    let events = Parser::new_ext(&text.as_str()[start..], GITHUB).into_offset_iter();
    events.map(move |(event, range)| (event, start + range.start..start + range.end))
}

struct Reader<'a> {
    text: &'a Text,
    header_end: u32,
    statements: &'a mut Statements,
    body: Body,
    inline: Inline,
    in_code_block: bool,
    in_table_head: bool,
    /// The cells so far of the current row, and where the last one ends.
    cells: Vec<Cell<'a>>,
    cells_end: usize,
}

impl Reader<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Text(_) if self.in_code_block => {}
            // `&#10;` shows as a space, and starts no line.
            Event::Text(piece) if &*piece == "\n" => self.inline.push(" ", range.start),
            Event::Text(piece) | Event::InlineHtml(piece) => self.inline.push(&piece, range.start),
            Event::Code(piece) => self.inline.push_code(&piece, range.start),
            Event::SoftBreak | Event::HardBreak => self.inline.push("\n", range.start),
            Event::Html(line) if self.text.line_of(range.start) >= self.header_end => {
                self.body.stray_validity += field::validity_mentions(&line);
            }
            Event::Start(Tag::HtmlBlock) => {
                self.end_prose();
                self.body.mentions.extend(mention::beside_comments(self.text, range));
            }
            Event::Start(tag) if !is_inline(tag.to_end()) => self.open(&tag),
            Event::End(tag) if !is_inline(tag) => self.close(tag, range),
            Event::Rule => self.end_prose(),
            _ => {}
        }
    }

    fn open(&mut self, block: &Tag) {
        // The text of an item in a tight list has no paragraph to end it.
        self.end_prose();
        match block {
            Tag::List(_) => self.statements.start_list(),
            Tag::TableHead | Tag::TableRow => self.in_table_head = matches!(block, Tag::TableHead),
            Tag::Heading { .. } => self.statements.end_table(),
            Tag::CodeBlock(_) => self.in_code_block = true,
            _ => {}
        }
    }

    fn close(&mut self, block: TagEnd, range: Range<usize>) {
        match block {
            TagEnd::CodeBlock => self.in_code_block = false,
            TagEnd::TableCell => self.end_cell(range),
            TagEnd::TableHead => {
                self.statements.start_table(&self.cells);
                self.cells.clear();
            }
            TagEnd::TableRow => {
                let beyond = self.text.as_str().get(self.cells_end..range.end).unwrap_or_default();
                let overflows = beyond.contains(|c: char| c != '|' && !c.is_whitespace());
                self.statements.row(&self.cells, overflows, self.text.line_of(range.start));
                self.cells.clear();
            }
            TagEnd::Item => {
                self.end_prose();
                self.statements.end_item();
            }
            TagEnd::List(_) => self.statements.end_list(),
            _ => self.end_prose(),
        }
    }

    fn end_cell(&mut self, range: Range<usize>) {
        let rendered = self.inline.as_str().to_owned();
        // A validity's name below the headings means a table on its side, or one with a title row.
        let is_heading = self.in_table_head || self.inline.is_code(0);
        let is_misplaced =
            !is_heading && !self.statements.in_table() && field::names_validity(&rendered);
        self.body.stray_validity +=
            usize::from(is_misplaced) + self.inline.validity_mentions(self.text, 0);
        self.cells_end = range.end;
        self.cells.push(Cell { rendered, typed: &self.text.as_str()[range] });
        self.end_inline();
    }

    fn end_prose(&mut self) {
        if self.inline.as_str().is_empty() {
            return;
        }
        let mut stray = self.inline.validity_mentions(self.text, self.header_end);
        if self.statements.in_table() && stray == 0 && self.inline.as_str().starts_with('|') {
            for (typed, line) in self.inline.lines_that_start_with('|', self.text) {
                self.statements.loose_row(typed, line);
            }
        } else {
            self.statements.end_table();
        }
        if self.statements.in_list() {
            let fields = self.inline.fields(self.text);
            stray = stray.saturating_sub(fields.iter().filter(|field| field.is_validity()).count());
            self.statements.add_to_item(fields, self.inline.is_one_field());
        }
        self.body.stray_validity += stray;
        self.end_inline();
    }

    fn end_inline(&mut self) {
        self.body.mentions.extend(self.inline.mentions(self.text));
        self.body.wikilinks.extend(self.inline.wikilinks(self.text));
        self.inline.clear();
    }
}

pub(crate) fn is_inline(tag: TagEnd) -> bool {
    matches!(
        tag,
        TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image
    )
}
