//! Results as JUnit XML: a suite for each file, a case for each scene.

use super::result::SceneResult;
use crate::units::printable;

pub fn junit(results: &[SceneResult]) -> String {
    let counts = |results: &[SceneResult]| {
        let failures = results.iter().filter(|result| result.failure.is_some()).count();
        format!(r#"tests="{}" failures="{failures}""#, results.len())
    };
    let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", counts(results));
    for suite in results.chunk_by(|a, b| a.file == b.file) {
        let file = escape(&suite[0].file.display().to_string());
        xml += &format!("  <testsuite name=\"{file}\" {}>\n", counts(suite));
        for result in suite {
            xml += &format!(r#"    <testcase name="{}" classname="{file}" file="{file}""#, escape(&result.title));
            xml += &match result.failure.as_ref().zip(result.report()) {
                Some((failure, report)) => format!(
                    " line=\"{}\">\n      <failure message=\"expected {}\">{}</failure>\n    </testcase>\n",
                    failure.line,
                    escape(&failure.expected),
                    escape(&report)
                ),
                None => "/>\n".into(),
            };
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn escape(text: &str) -> String {
    let legal = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
