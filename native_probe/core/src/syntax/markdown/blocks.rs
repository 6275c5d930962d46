//! A document's paragraphs, rows and fences, each with the text that leads into it. They are read
//! only when a rule asks what is said around a citation.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

#[derive(Debug, Default)]
pub struct Blocks(Vec<Block>);

#[derive(Debug)]
pub struct Block {
    pub range: Range<usize>,
    pub kind: Kind,
    /// The item that it is nested in, or the paragraph right over its list, table or fence.
    lead: Option<usize>,
}

#[derive(Debug)]
pub enum Kind {
    /// A paragraph, a heading, or the text of a list item.
    Prose,
    Code,
    /// A table's cell, with its whole row and the head of its column.
    Cell {
        row: Range<usize>,
        head: Option<Range<usize>>,
    },
}

impl Blocks {
    pub(super) fn read<'a>(events: impl Iterator<Item = (Event<'a>, Range<usize>)>) -> Self {
        let mut reader = Reader::default();
        events.for_each(|(event, range)| reader.take(&event, range));
        Self(reader.blocks)
    }

    pub fn at(&self, offset: usize) -> Option<&Block> {
        let found = self.0.get(self.0.partition_point(|block| block.range.end <= offset));
        found.filter(|block| block.range.contains(&offset))
    }

    /// What leads into a block, then what leads into that, and so on.
    pub fn leads<'a>(&'a self, block: &Block) -> impl Iterator<Item = &'a Block> + use<'a> {
        std::iter::successors(block.lead, |&at| self.0[at].lead).map(|at| &self.0[at])
    }
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    /// Whether the last block still takes text.
    is_open: bool,
    /// The paragraph that came last, if nothing has come since.
    paragraph: Option<usize>,
    /// What leads into each open list, table or fence.
    leads: Vec<Option<usize>>,
    heads: Vec<Range<usize>>,
    row: Range<usize>,
    column: usize,
}

impl Reader {
    fn take(&mut self, event: &Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::List(_) | Tag::Table(_) | Tag::CodeBlock(_)) => {
                self.leads.push(self.paragraph.take().or(self.lead()));
                self.is_open = false;
                self.heads.clear();
                if matches!(event, Event::Start(Tag::CodeBlock(_))) {
                    self.open(range, Kind::Code);
                }
            }
            Event::End(TagEnd::List(_) | TagEnd::Table | TagEnd::CodeBlock) => {
                self.leads.pop();
                (self.is_open, self.paragraph) = (false, None);
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => (self.row, self.column) = (range, 0),
            Event::Start(Tag::TableCell) => {
                let head = self.heads.get(self.column).cloned();
                self.heads.extend(head.is_none().then(|| range.clone()));
                self.column += 1;
                self.open(range, Kind::Cell { row: self.row.clone(), head });
            }
            Event::End(TagEnd::Item | TagEnd::Heading(_)) | Event::Rule => {
                (self.is_open, self.paragraph) = (false, None);
            }
            Event::Start(Tag::Item | Tag::Paragraph | Tag::Heading { .. } | Tag::HtmlBlock)
            | Event::End(TagEnd::Paragraph | TagEnd::TableCell | TagEnd::HtmlBlock) => {
                self.is_open = false;
            }
            Event::Start(Tag::BlockQuote(_) | Tag::FootnoteDefinition(_))
            | Event::End(_)
            | Event::TaskListMarker(_) => {}
            _ => match self.blocks.last_mut().filter(|_| self.is_open) {
                Some(block) => block.range.end = block.range.end.max(range.end),
                None => {
                    self.paragraph = Some(self.blocks.len());
                    self.open(range, Kind::Prose);
                }
            },
        }
    }

    fn lead(&self) -> Option<usize> {
        self.leads.last().copied().flatten()
    }

    fn open(&mut self, range: Range<usize>, kind: Kind) {
        self.blocks.push(Block { range, kind, lead: self.lead() });
        self.is_open = true;
    }
}
