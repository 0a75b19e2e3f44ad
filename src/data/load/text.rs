//! Turns a file, however it was saved, into text.

use std::{borrow::Cow, fs, io::Read, path::Path};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::FileError;
use crate::units::ParseError;

pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Reads UTF-8, UTF-16 or Windows-1252, and ends every line with `\n`.
pub fn decode(bytes: impl Into<Vec<u8>>) -> Result<String, ParseError> {
    let bytes = bytes.into();
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or_else(|| (guess_encoding(&bytes), 0));
    let text = encoding
        .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
        .ok_or_else(|| ParseError(format!("it starts as {} text but is damaged; save it as UTF-8", encoding.name())))?;
    if text.contains('\0') {
        return Err(ParseError("it is not a text file; save it as UTF-8".into()));
    }
    // Clean UTF-8 keeps its memory: a copy would double the cost of a large file before a limit can refuse it.
    let is_clean = matches!(text, Cow::Borrowed(_)) && mark == 0;
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') {
        Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
    } else if is_clean {
        String::from_utf8(bytes).map_err(|error| ParseError(error.to_string()))
    } else {
        Ok(text.to_owned())
    }
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    // In UTF-16 the punctuation of any script has a zero byte, always on the same side.
    let zeros = |side: usize| bytes.iter().take(4096).skip(side).step_by(2).filter(|byte| **byte == 0).count();
    let is_utf16 = |high: usize| {
        bytes.len().is_multiple_of(2) && zeros(high) > (bytes.len().min(4096) / 16).max(4 * zeros(1 - high))
    };
    if is_utf16(1) {
        UTF_16LE
    } else if is_utf16(0) {
        UTF_16BE
    } else if str::from_utf8(bytes).is_ok() {
        UTF_8
    } else {
        WINDOWS_1252
    }
}

/// Reads and decodes a file of at most 256 MiB.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let unreadable = |error: std::io::Error| FileError::new(path, format!("cannot be read: {error}"));
    let too_large = || FileError::new(path, "it is past the limit of 256 MiB for a file");
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if metadata.is_dir() {
        return Err(FileError::new(path, "it is a folder, not a file"));
    }
    if is_device(metadata.file_type()) {
        return Err(FileError::new(path, "it is a device, not a file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    // A pipe states no length, so the read is bounded too.
    let mut bytes = Vec::new();
    fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    decode(bytes).map_err(|cause| FileError::new(path, cause))
}

#[cfg(unix)]
fn is_device(kind: fs::FileType) -> bool {
    use std::os::unix::fs::FileTypeExt;
    kind.is_char_device() || kind.is_block_device()
}

#[cfg(not(unix))]
fn is_device(_: fs::FileType) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let clean = "(name: \"Zoë’s\")\n// end\n";
        let windows = clean.replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        let mut files = vec![marked.clone().into_bytes(), WINDOWS_1252.encode(&windows).0.into_owned()];
        for text in [&marked, &windows] {
            files.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
            files.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        for bytes in files {
            assert_eq!(decode(&bytes[..]).as_deref(), Ok(clean), "{bytes:?}");
        }
    }

    #[test]
    fn what_is_no_text_file_is_refused() {
        assert!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").is_err());
        let folder = tempfile::tempdir().unwrap();
        assert!(read_text(folder.path()).unwrap_err().cause.contains("folder"));
        let huge = folder.path().join("huge.ron");
        fs::File::create(&huge).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
        assert!(read_text(&huge).unwrap_err().cause.contains("256 MiB"));
    }
}
