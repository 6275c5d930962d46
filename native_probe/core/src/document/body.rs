//! The one pass over a document's Markdown, which collects all that the rules need from it.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::header::Header;
use super::inline::{Inline, Mention};
use super::text::Text;
use crate::fact::Form;
use crate::fact::field::{self, Field};

/// The extensions that GitHub renders.
const GITHUB: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

#[derive(Debug, Default)]
pub struct Body {
    /// The byte ranges of code blocks, in order.
    pub code_blocks: Vec<Range<usize>>,
    pub mentions: Vec<Mention>,
    /// How many lines give a validity where no fact is read.
    pub stray_validity: usize,
}

impl Body {
    /// Reads the Markdown below the frontmatter, and passes each row and item with fields to `statement`.
    pub(super) fn read(
        text: &Text,
        header: &Header,
        statement: impl FnMut(Form, &[Field]),
    ) -> Self {
        let start = text.start_of(header.body_line);
        let mut reader = Reader {
            text,
            header_end: header.end_line,
            statement,
            body: Self::default(),
            inline: Inline::default(),
            in_code_block: false,
            items: Vec::new(),
            columns: Vec::new(),
            cells: Vec::new(),
        };
        for (event, range) in Parser::new_ext(&text.as_str()[start..], GITHUB).into_offset_iter() {
            reader.take(event, start + range.start..start + range.end);
        }
        reader.body
    }

    pub fn in_code_block(&self, offset: usize) -> bool {
        let block = self.code_blocks.partition_point(|block| block.end <= offset);
        self.code_blocks.get(block).is_some_and(|block| block.contains(&offset))
    }
}

struct Reader<'a, F> {
    text: &'a Text,
    header_end: u32,
    statement: F,
    body: Body,
    inline: Inline,
    in_code_block: bool,
    /// The fields so far of each list item that is open, outermost first.
    items: Vec<Vec<Field>>,
    /// The current table's headings; empty if none of them is a validity.
    columns: Vec<String>,
    cells: Vec<String>,
}

impl<F: FnMut(Form, &[Field])> Reader<'_, F> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Text(_) if self.in_code_block => {}
            Event::Text(piece) | Event::InlineHtml(piece) => self.inline.push(&piece, range.start),
            Event::Code(piece) => self.inline.push_code(&piece, range.start),
            Event::SoftBreak | Event::HardBreak => self.inline.push("\n", range.start),
            Event::Html(line) => {
                let is_stray = field::mentions_validity(&line)
                    && self.text.line_of(range.start) >= self.header_end;
                self.body.stray_validity += usize::from(is_stray);
            }
            Event::Start(tag) if !is_inline(tag.to_end()) => self.open(&tag, range),
            Event::End(tag) if !is_inline(tag) => self.close(tag, range),
            Event::Rule => self.end_prose(),
            _ => {}
        }
    }

    fn open(&mut self, block: &Tag, range: Range<usize>) {
        // The text of an item in a tight list has no paragraph to end it.
        self.end_prose();
        match block {
            Tag::Item => self.items.push(Vec::new()),
            Tag::CodeBlock(_) => {
                self.in_code_block = true;
                self.body.code_blocks.push(range);
            }
            _ => {}
        }
    }

    fn close(&mut self, block: TagEnd, range: Range<usize>) {
        match block {
            TagEnd::CodeBlock => self.in_code_block = false,
            TagEnd::TableCell => {
                self.cells.push(self.inline.as_str().to_owned());
                self.end_inline();
            }
            TagEnd::TableHead => {
                self.columns = std::mem::take(&mut self.cells);
                if !self.columns.iter().any(|name| field::names_validity(name)) {
                    self.columns.clear();
                }
            }
            TagEnd::TableRow => self.end_row(self.text.line_of(range.start)),
            TagEnd::Item => {
                self.end_prose();
                let fields = self.items.pop().unwrap_or_default();
                (self.statement)(Form::Item, &fields);
            }
            _ => self.end_prose(),
        }
    }

    fn end_row(&mut self, line: u32) {
        if self.cells.iter().any(|cell| !cell.trim().is_empty()) {
            let cells = self.columns.iter().zip(&self.cells);
            let fields: Vec<Field> =
                cells.map(|(name, cell)| Field::new(name, cell, line)).collect();
            (self.statement)(Form::Row, &fields);
        }
        self.cells.clear();
    }

    fn end_prose(&mut self) {
        if self.inline.as_str().is_empty() {
            return;
        }
        let mut read = false;
        if let Some(item) = self.items.last_mut() {
            let fields = self.inline.fields(self.text);
            read = fields.iter().any(Field::is_validity);
            item.extend(fields);
        }
        if !read {
            let mentions = self.inline.validity_mentions(self.text);
            self.body.stray_validity += mentions.filter(|&line| line >= self.header_end).count();
        }
        self.end_inline();
    }

    fn end_inline(&mut self) {
        self.body.mentions.extend(self.inline.mentions(self.text));
        self.inline.clear();
    }
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(
        tag,
        TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image
    )
}
