//! A writer that withholds tokens and passwords, wherever in the output they stand.
//!
//! Quoted text is redacted before it is cut. This catches the rest, such as the names of files.

use std::io::{self, Write};

use syn_core::base::secrets::redact;

const BUFFER_SIZE: usize = 1 << 13;
const ENDS: [char; 2] = ['\n', '"'];

/// Buffers what it is given, and passes it on in pieces that split no secret. It must be flushed.
pub struct Redacting<W> {
    out: W,
    pending: Vec<u8>,
}

impl<W: Write> Redacting<W> {
    pub fn new(out: W) -> Self {
        Self { out, pending: Vec::new() }
    }

    fn pass_on(&mut self, length: usize) -> io::Result<()> {
        // No secret is taken to reach over a quote, so JSON stays valid and its keys are no labels.
        let text = String::from_utf8_lossy(&self.pending[..length]);
        let shown: String = text.split_inclusive(ENDS).map(redact).collect();
        self.pending.drain(..length);
        self.out.write_all(shown.as_bytes())
    }
}

impl<W: Write> Write for Redacting<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let held = self.pending.len();
        self.pending.extend(bytes);
        if self.pending.len() >= BUFFER_SIZE
            && let Some(end) = bytes.iter().rposition(|&byte| ENDS.contains(&byte.into()))
        {
            self.pass_on(held + end + 1)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass_on(self.pending.len())?;
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use syn_core::base::digest::Digest;

    use super::*;

    #[test]
    fn a_secret_is_withheld_however_the_writes_split_it() {
        let random = &Digest::of(b"token").to_string()[..36];
        let line = format!("é \"a/ghp_{random}.md\" db://me:{random}@corp.net\n");
        for size in [1, 7, 3 * BUFFER_SIZE] {
            let mut writer = Redacting::new(Vec::new());
            line.repeat(999)
                .as_bytes()
                .chunks(size)
                .for_each(|piece| writer.write_all(piece).unwrap());
            writer.flush().unwrap();
            let expected = "é \"a/[withheld].md\" db://me:[withheld]@corp.net\n".repeat(999);
            assert!(writer.out == expected.as_bytes(), "{size}");
        }
    }
}
