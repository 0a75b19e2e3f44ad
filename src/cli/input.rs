//! Piped commands, a line at a time, in whatever encoding a shell or an editor gave them.

use std::io::{self, BufRead, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use crate::{console::MAX_LINE, data::load::decode_lossy};

/// In any encoding, this many bytes are more than the longest line, so the rest of one need not be kept.
const KEPT: usize = 2 * MAX_LINE + 16;

pub struct Lines<R> {
    reader: io::Chain<io::Cursor<Vec<u8>>, R>,
    /// UTF-8 stands for any encoding that ends a line with single bytes. Which one is detected line by line.
    encoding: &'static Encoding,
    after_return: bool,
    /// The last line was cut short, and the rest of it is still to be passed over.
    is_skipping: bool,
}

impl<R: BufRead> Lines<R> {
    /// Waits for the first two bytes, which may be the byte order mark of UTF-16.
    pub fn new(mut reader: R) -> io::Result<Self> {
        let mut first = Vec::new();
        reader.by_ref().take(2).read_to_end(&mut first)?;
        let encoding = Encoding::for_bom(&first).map_or(UTF_8, |(encoding, _)| encoding);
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
        let text =
            if self.encoding == UTF_8 { decode_lossy(line).0 } else { self.encoding.decode_with_bom_removal(line).0 };
        text.into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_lines() {
        let text = "new Zoë\r\nnew Anaïs\rheal José";
        let marked = format!("\u{feff}{text}");
        for bytes in [
            text.as_bytes().to_vec(),
            marked.as_bytes().to_vec(),
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ] {
            let mut lines = Lines::new(&bytes[..]).unwrap();
            let read: Vec<_> = std::iter::from_fn(|| lines.next_line().unwrap()).collect();
            assert_eq!(read, ["new Zoë", "new Anaïs", "heal José"], "{bytes:?}");
        }
    }
}
