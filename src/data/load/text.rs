//! Turns a file, however it was saved, into text.

use std::{borrow::Cow, fs, io::Read, path::Path};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use super::FileError;
use crate::units::ParseError;

pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// The detector reads only a few megabytes a second, so it sees this much on each side of the first byte past ASCII.
const SAMPLE_BYTES: usize = 64 << 10;
/// The detector takes its hint as a country's domain. With no Western one, it reads `Faerûn` as Baltic.
const WESTERN: &[u8] = b"uk";

/// Reads UTF-8, UTF-16 with a byte order mark, or a legacy encoding such as Windows-1252. Ends every line with `\n`.
pub fn decode(bytes: impl AsRef<[u8]>) -> Result<String, ParseError> {
    let (text, encoding, is_damaged) = decode_lossy(bytes.as_ref());
    if text.contains('\0') {
        return Err(ParseError("it is not a text file; save it as UTF-8".into()));
    }
    if is_damaged {
        return Err(ParseError(format!("it starts as {} text but is damaged; save it as UTF-8", encoding.name())));
    }
    let text = text.trim_start_matches('\u{feff}');
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() })
}

/// Gives the text, its encoding, and whether any bytes had to be replaced. A byte order mark overrules the detector.
pub fn decode_lossy(bytes: &[u8]) -> (Cow<'_, str>, &'static Encoding, bool) {
    let first = Encoding::ascii_valid_up_to(bytes);
    let sample = first.saturating_sub(SAMPLE_BYTES)..bytes.len().min(first + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[sample.clone()], sample.end == bytes.len());
    detector.guess(Some(WESTERN), Utf8Detection::Allow).decode(bytes)
}

/// Reads and decodes a file of at most 256 MiB.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    decode(read_bytes(path)?).map_err(|cause| FileError::new(path, cause))
}

/// A whole file, within the limit.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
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
    Ok(bytes)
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
    use encoding_rs::WINDOWS_1252;

    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let clean = "(name: \"Zoë’s\")\n// end\n";
        let windows = clean.replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        let mut files = vec![marked.clone().into_bytes(), WINDOWS_1252.encode(&windows).0.into_owned()];
        files.push(windows.into_bytes());
        files.push(marked.encode_utf16().flat_map(u16::to_le_bytes).collect());
        files.push(marked.encode_utf16().flat_map(u16::to_be_bytes).collect());
        for bytes in files {
            assert_eq!(decode(&bytes[..]).as_deref(), Ok(clean), "{bytes:?}");
        }
    }

    #[test]
    fn one_short_western_name_is_enough() {
        for name in ["Zoë’s", "José", "Björn", "Faerûn", "Anaïs", "Loïc", "Þórr", "Œil", "£5"] {
            for text in [name.to_owned(), format!("Name,HP\n{name},20\n")] {
                assert_eq!(decode(WINDOWS_1252.encode(&text).0).as_ref(), Ok(&text));
                assert_eq!(decode(&text).as_ref(), Ok(&text));
            }
        }
    }

    #[test]
    fn a_long_file_is_judged_where_it_leaves_ascii() {
        let late = format!("{}José", "// padding\n".repeat(SAMPLE_BYTES));
        assert!(decode(WINDOWS_1252.encode(&late).0) == Ok(late));
        // The sample ends inside one of these.
        let cut = "龍".repeat(SAMPLE_BYTES);
        assert!(decode(&cut) == Ok(cut));
    }

    #[test]
    fn what_is_no_text_file_is_refused() {
        assert!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").is_err());
        let unmarked: Vec<_> = "(name: \"Zoë\")".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(decode(unmarked).unwrap_err().0.contains("not a text file"));
        assert!(decode(b"\xef\xbb\xbfZo\xeb").unwrap_err().0.contains("damaged"));
        let folder = tempfile::tempdir().unwrap();
        assert!(read_text(folder.path()).unwrap_err().cause.contains("folder"));
        let huge = folder.path().join("huge.ron");
        fs::File::create(&huge).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
        assert!(read_text(&huge).unwrap_err().cause.contains("256 MiB"));
    }
}
