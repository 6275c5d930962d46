//! The sentence around a citation and the labels over it, and whether a cue in them is about it.
//!
//! A sentence runs across wrapped lines, and on from the line that opens its list. Only a bounded
//! stretch of text is read for each citation.

use std::ops::Range;

use super::phrases::{self, CITED, Cue, DATE, LISTS, THING, is_mark};
use crate::syntax::document::Document;
use crate::syntax::markdown::blocks::{Block, Kind};

/// How many bytes are read on each side of a citation, and of each label.
const REACH: usize = 600;
/// How many lead-ins are followed, and how far back the headings over a line are looked for.
const MAX_LEADS: usize = 4;
const MAX_HEADINGS: usize = 256;
/// A longer line over a list is a sentence, and no label.
const MAX_LABEL_WORDS: usize = 5;
/// How many words may rename a thing before something is said of it, as in "`a` build step is gone".
const MAX_SUBJECT_WORDS: usize = 2;

type Words = Vec<String>;

#[derive(Debug, Default)]
pub struct Sentence {
    /// With [`CITED`] at `at`, for the citation and the list of things that it stands in.
    words: Words,
    at: usize,
    /// The other cells of its row, each after [`CITED`], as if it were said of the citation.
    cells: Vec<Words>,
    /// The headings over it, the head of its column, and short lines that open its list.
    labels: Vec<Words>,
    /// Whether it is struck out, or it or what stands over it has a date.
    pub is_dated: bool,
}

impl Sentence {
    pub fn around(document: &Document, offset: usize) -> Self {
        let (text, line) = (&document.text, document.text.line_of(offset));
        let blocks = document.body.blocks(text, &document.header);
        let block = blocks.at(offset);
        let whole = match block {
            Some(Block { range, kind: Kind::Prose | Kind::Cell { .. }, .. }) => range.clone(),
            _ => text.span_of(text.line(line)).range(),
        };
        let cited = cited_at(document, offset, &whole);
        let start = whole.start.max(cited.start.saturating_sub(REACH));
        let mut before = words(document, start..cited.start);
        let after = words(document, cited.end..whole.end.min(cited.end + REACH));

        let mut found = Self::default();
        let opening = text.at(text.span(start..cited.start));
        found.is_dated = opening.matches("~~").count() % 2 == 1
            || opening.trim_start().starts_with("~~")
            || before.iter().take(MAX_LABEL_WORDS).any(|word| word == DATE);
        // "**Removed:** the seeds. They were `a` and `b`."
        let label = before.iter().take(MAX_LABEL_WORDS).position(|word| word == ":");
        found.labels.extend(label.filter(|&end| end == 1).map(|end| before[..end].to_vec()));
        let mut is_first = !keep_last_sentence(&mut before);
        match block.map(|block| &block.kind) {
            Some(Kind::Cell { row, head }) => found.read_row(document, row, head.as_ref(), &whole),
            Some(Kind::Code) => {
                let comment = block.and_then(|block| comment_over(document, block, line));
                found.lead_in(comment.unwrap_or_default(), &mut before, is_first);
            }
            _ => {}
        }
        for lead in block.into_iter().flat_map(|block| blocks.leads(block)).take(MAX_LEADS) {
            let Range { start, end } = lead.range;
            let lead = words(document, start.max(end.saturating_sub(REACH))..end);
            is_first = found.lead_in(lead, &mut before, is_first);
        }
        found.read_headings(document, line);
        found.join(without_asides(before), after);
        found.is_dated |= found.words.iter().any(|word| word == DATE);
        found
    }

    /// Takes in a line that stands over the citation. Returns whether the sentence may go further back.
    fn lead_in(&mut self, mut lead: Words, before: &mut Words, is_first: bool) -> bool {
        self.is_dated |= lead.first().is_some_and(|word| word == DATE);
        if lead.iter().filter(|word| !is_mark(word)).count() <= MAX_LABEL_WORDS {
            self.labels.push(lead.clone());
        }
        let runs_on = is_first && lead.last().is_some_and(|word| word == ":");
        let is_whole = !keep_last_sentence(&mut lead);
        if runs_on {
            before.splice(..0, lead);
        }
        runs_on && is_whole
    }

    fn read_row(
        &mut self,
        document: &Document,
        row: &Range<usize>,
        head: Option<&Range<usize>>,
        own: &Range<usize>,
    ) {
        let head = head.map(|head| words(document, head.start..head.end.min(head.start + REACH)));
        self.labels.extend(head);
        let earlier = row.start.max(own.start.saturating_sub(REACH))..own.start;
        for others in [earlier, own.end..row.end.min(own.end + REACH)] {
            for cell in words(document, others).split(|word| word == "|") {
                self.is_dated |= cell.first().is_some_and(|word| word == DATE);
                self.cells.push([&[CITED.into(), "|".into()], cell].concat());
            }
        }
        let row = &document.text.as_str()[row.clone()];
        self.is_dated |= row.trim_start_matches(['|', ' ']).starts_with("~~");
    }

    /// The title is left out: it names the whole document, which is judged by its place.
    fn read_headings(&mut self, document: &Document, line: u32) {
        let headings = &document.body.outline.headings;
        let above = headings[..headings.partition_point(|it| it.line <= line)].iter().rev();
        let mut below = u8::MAX;
        for heading in above.take(MAX_HEADINGS).take_while(|heading| heading.level > 1) {
            if heading.level < below {
                below = heading.level;
                let start = document.text.start_of(heading.line);
                let own = document.text.line(heading.line);
                let label = words(document, start..start + own.len().min(REACH));
                self.is_dated |= label.iter().any(|word| word == DATE)
                    || own.trim_start_matches(['#', ' ']).starts_with("~~");
                self.labels.push(label);
            }
        }
    }

    /// Puts the two halves together, with the list that the citation stands in as one word.
    fn join(&mut self, mut before: Words, after: Words) {
        let is_listed = |word: &&String| {
            [THING, ","].contains(&word.as_str()) || LISTS.grammar.joiners.has(word)
        };
        // How many words the list takes, up to its outermost member.
        let listed =
            |words: Vec<&String>| words.iter().rposition(|it| *it == THING).map_or(0, |at| at + 1);
        let start = before.len() - listed(before.iter().rev().take_while(is_listed).collect());
        let end = listed(after.iter().take_while(is_listed).collect());
        let is_choice = before[start..].iter().chain(&after[..end]).any(|word| word == "or");
        before.truncate(start);
        let mut rest = &after[end..];
        let ends = |at: &usize| rest[*at] == "." && !LISTS.grammar.pronouns.start(&rest[at + 1..]);
        rest = &rest[..(0..rest.len()).find(ends).unwrap_or(rest.len())];
        // A comma parts neither "`a`, etc." nor "`a`, which is gone".
        rest = rest.strip_prefix(&[",".into()]).unwrap_or(rest);
        self.at = before.len();
        self.words = [&before[..], &[CITED.into()], rest].concat();
        if is_choice {
            self.words.extend([";", CITED, "or", THING].map(String::from));
        }
    }

    pub fn has(&self, cue: &Cue) -> bool {
        self.is_ahead(cue)
            || is_said_of(&self.words[self.at..], cue)
            || self.cells.iter().any(|cell| is_said_of(cell, cue))
            || cue.anywhere.are_in(&self.words)
            || self.labels.iter().any(|label| is_labelled(label, cue))
    }

    fn is_ahead(&self, cue: &Cue) -> bool {
        let before = &self.words[..self.at];
        cue.ahead.places(before).any(|place| {
            let between = &before[place.end..];
            let articles = between.iter().rev().take_while(|it| LISTS.grammar.articles.has(it));
            let is_turned = cue.turns.end(&between[..between.len() - articles.count()]);
            // "Do not use npm, run `a`" starts afresh at the comma.
            let is_afresh = cue.means == phrases::Exemption::Forbidden
                && between.iter().any(|word| word == ",");
            !is_turned && !is_afresh && !is_stopped(&self.words[place.end..=self.at], cue)
        })
    }
}

fn is_stopped(words: &[String], cue: &Cue) -> bool {
    words.iter().any(|word| word == ";") || cue.stops.are_in(words)
}

/// Whether the words that follow [`CITED`] have the cue as something that is said of it.
fn is_said_of(words: &[String], cue: &Cue) -> bool {
    let grammar = &LISTS.grammar;
    cue.behind.places(words).any(|place| {
        let between = words.get(1..place.start).unwrap_or_default();
        let clause = between.rsplit(|word| is_mark(word)).next().unwrap_or_default();
        let subject = clause.iter().filter(|word| !grammar.links.has(word)).count();
        let is_linked = clause.last().is_none_or(|word| grammar.links.has(word));
        let is_whole = place.len() > 1
            || words
                .get(place.end)
                .is_none_or(|next| is_mark(next) || next == DATE || grammar.sequels.has(next));
        is_linked
            && is_whole
            && subject <= MAX_SUBJECT_WORDS
            && !between.iter().any(|word| word == THING)
            && (subject == 0 || !is_stopped(between, cue))
    })
}

fn is_labelled(label: &[String], cue: &Cue) -> bool {
    let is_filler =
        |word: &&String| is_mark(word) && !cue.labels.has(word) || word.parse::<u32>().is_ok();
    let words: Words = label.iter().filter(|word| !is_filler(word)).cloned().collect();
    cue.labels.start(&words)
        || cue.labels.end(&words)
        || cue.titles.starting(&words).any(|length| length == words.len())
}

/// The code span or the word that holds `offset`.
fn cited_at(document: &Document, offset: usize, whole: &Range<usize>) -> Range<usize> {
    let (text, spans) = (&document.text, &document.body.outline.code_spans);
    let span = spans.get(spans.partition_point(|span| span.end <= offset));
    span.filter(|span| span.contains(&offset)).cloned().unwrap_or_else(|| {
        let is_part = |c: char| c.is_ascii_alphanumeric() || "._-/\\@~$+".contains(c);
        let before = text.at(text.span(whole.start.max(offset.saturating_sub(REACH))..offset));
        let after = text.at(text.span(offset..whole.end.min(offset + REACH)));
        let word = after.split(|c| !is_part(c)).next().unwrap_or_default().trim_end_matches('.');
        offset.saturating_sub(before.len() - before.trim_end_matches(is_part).len())
            ..offset + word.len()
    })
}

/// The words of a stretch of text, in which each code span is one [`THING`].
fn words(document: &Document, range: Range<usize>) -> Words {
    let (text, spans) = (&document.text, &document.body.outline.code_spans);
    let (mut found, mut from) = (Vec::new(), range.start);
    let spans = spans[spans.partition_point(|span| span.end <= range.start)..].iter();
    for span in spans.take_while(|span| span.start < range.end) {
        phrases::read(text.at(text.span(from..span.start)), &mut found);
        found.push(THING.into());
        from = span.end;
    }
    phrases::read(text.at(text.span(from..range.end)), &mut found);
    found
}

/// Returns whether there was an earlier one.
fn keep_last_sentence(words: &mut Words) -> bool {
    let end = words.iter().rposition(|word| word == ".");
    end.map(|end| words.drain(..=end)).is_some()
}

/// What stood in brackets that closed before the citation is about something else.
fn without_asides(words: Words) -> Words {
    words.into_iter().fold(Vec::new(), |mut kept, word| {
        match kept.iter().rposition(|open| word == ")" && open == "(") {
            Some(open) => kept.truncate(open),
            None => kept.push(word),
        }
        kept
    })
}

/// The comment that stands over a line of a fence with no blank line between, as a lead-in.
fn comment_over(document: &Document, block: &Block, line: u32) -> Option<Words> {
    let text = &document.text;
    let above = (text.line_of(block.range.start) + 1..line).rev().take(MAX_LEADS);
    let mut above = above.map(|line| text.line(line).trim()).take_while(|line| !line.is_empty());
    let comment = above.find_map(|line| line.strip_prefix('#').or(line.strip_prefix("//")))?;
    let Range { start, end } = text.span_of(comment.trim_end_matches(['.', ':'])).range();
    Some([words(document, start..end.min(start + REACH)), vec![":".into()]].concat())
}
