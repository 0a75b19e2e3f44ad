//! Piped commands, a line at a time, in whatever encoding a shell or an editor gave them.

use std::io::{self, BufRead, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::console::MAX_LINE;

/// In any encoding, this many bytes are more than the longest line, so the rest of one need not be kept.
const KEPT: usize = 2 * MAX_LINE + 16;

pub struct Lines<R> {
    reader: io::Chain<io::Cursor<Vec<u8>>, R>,
    encoding: &'static Encoding,
    after_return: bool,
    /// The last line was cut short, and the rest of it is still to be passed over.
    is_skipping: bool,
}

impl<R: BufRead> Lines<R> {
    /// Waits for the first two bytes, which tell UTF-16 from the rest.
    pub fn new(mut reader: R) -> io::Result<Self> {
        let mut first = Vec::new();
        reader.by_ref().take(2).read_to_end(&mut first)?;
        let encoding = match first[..] {
            [0xff, 0xfe] | [1..=255, 0] => UTF_16LE,
            [0xfe, 0xff] | [0, 1..=255] => UTF_16BE,
            _ => UTF_8,
        };
        Ok(Self { reader: io::Cursor::new(first).chain(reader), encoding, after_return: false, is_skipping: false })
    }

    /// The next line. One past the limit comes back at once, cut short and still past the limit.
    pub fn next_line(&mut self) -> io::Result<Option<String>> {
        let width = if self.encoding == UTF_8 { 1 } else { 2 };
        let mut line = Vec::new();
        loop {
            if self.is_skipping {
                // Whole units at a time, up to the first byte that could end the line.
                let ahead = self.reader.fill_buf()?;
                let plain = ahead.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(ahead.len());
                self.reader.consume(plain - plain % width);
            }
            let mut unit = [0; 2];
            match self.reader.read_exact(&mut unit[..width]) {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                    return Ok((!line.is_empty()).then(|| self.decode(&line)));
                }
                read => read?,
            }
            let code = if self.encoding == UTF_16BE { u16::from_be_bytes(unit) } else { u16::from_le_bytes(unit) };
            let after_return = std::mem::replace(&mut self.after_return, code == u16::from(b'\r'));
            match u8::try_from(code) {
                Ok(b'\n') if after_return => {}
                Ok(b'\n' | b'\r') if self.is_skipping => self.is_skipping = false,
                Ok(b'\n' | b'\r') => return Ok(Some(self.decode(&line))),
                _ if self.is_skipping => {}
                _ => line.extend(&unit[..width]),
            }
            if line.len() >= KEPT {
                self.is_skipping = true;
                return Ok(Some(self.decode(&line)));
            }
        }
    }

    fn decode(&self, line: &[u8]) -> String {
        let is_legacy = self.encoding == UTF_8 && str::from_utf8(line).is_err();
        if is_legacy { WINDOWS_1252 } else { self.encoding }.decode_with_bom_removal(line).0.into_owned()
    }
}
