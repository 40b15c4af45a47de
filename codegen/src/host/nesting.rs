//! Says where IR is nested too deeply. LLVM and MLIR read it by recursion, with no limit but the stack.

/// The message for the text of `name`, if its brackets go deeper than `limit`. It points to where
/// the deepest nest passes the limit. `comment` starts a comment.
pub fn refusal(name: &str, text: &[u8], comment: &[u8], limit: usize) -> Option<String> {
    let (mut depth, mut deepest, mut place, mut start) = (0usize, limit, None, 0);
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let skip_to = |end| text[at + 1..].iter().position(|&it| it == end).map(|n| at + 1 + n);
        match byte {
            b'(' | b'[' | b'{' | b'<' => {
                depth += 1;
                start = if depth == limit + 1 { at } else { start };
                if depth > deepest {
                    (deepest, place) = (depth, Some(start));
                }
            }
            b'>' if text[..at].ends_with(b"-") => {}
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            b'"' => at = skip_to(b'"').unwrap_or(at),
            _ if comment.first() == Some(&byte) && text[at..].starts_with(comment) => {
                at = skip_to(b'\n').unwrap_or(text.len());
            }
            _ => {}
        }
        at += 1;
    }
    let mut lines = text[..place?].split(|&byte| byte == b'\n');
    let (line, column) = (lines.clone().count(), lines.next_back()?.len() + 1);
    Some(format!("{name}:{line}:{column}: nested too deeply to read: {deepest} levels of brackets"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(before: &str, expected: Option<&str>) {
        let text = format!("()\n{before}{}\"", "[".repeat(300));
        assert_eq!(refusal("a", text.as_bytes(), b";", 199).as_deref(), expected);
    }

    #[test]
    fn only_brackets_in_code_count() {
        check("  ", Some("a:2:202: nested too deeply to read: 300 levels of brackets"));
        check("; ", None);
        check("c\"", None);
    }
}
