//! Splits a BVH file into words, and knows which line it is on.

use std::path::Path;

use crate::{Error, Result};

/// Larger numbers are damage, and would overflow once they were multiplied together.
const MAX_NUMBER: f32 = 1e9;

#[derive(Clone)]
pub(super) struct Scanner<'a> {
    path: &'a Path,
    rest: &'a str,
    /// The line of the word that was read last.
    pub line: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        Self { path, rest: text, line: 1 }
    }

    pub fn fault(&self, cause: impl ToString) -> Error {
        Error::file(self.path, Some(format!("line {}", self.line)), cause)
    }

    pub fn unexpected(&self, expected: &str, found: Option<&str>) -> Error {
        let shown =
            |word: &str| format!("`{}`", word.chars().take(40).flat_map(char::escape_debug).collect::<String>());
        self.fault(format!("expected {expected}, but found {}", found.map_or("the end of the file".into(), shown)))
    }

    /// The next word. A brace is a word of its own, and a colon separates like a space.
    pub fn word(&mut self) -> Option<&'a str> {
        let is_gap = |c: char| c.is_whitespace() || c == ':';
        let start = self.rest.find(|c| !is_gap(c))?;
        let (gap, rest) = self.rest.split_at(start);
        self.line += gap.bytes().filter(|byte| *byte == b'\n').count();
        let length = rest.find(|c| is_gap(c) || c == '{' || c == '}').unwrap_or(rest.len()).max(1);
        let word;
        (word, self.rest) = rest.split_at(length);
        Some(word)
    }

    /// Consumes the next word if it is `keyword`, in any case.
    pub fn accept(&mut self, keyword: &str) -> bool {
        let mut ahead = self.clone();
        let found = ahead.word().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        if found {
            *self = ahead;
        }
        found
    }

    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        match self.word() {
            Some(word) if word.eq_ignore_ascii_case(keyword) => Ok(()),
            found => Err(self.unexpected(&format!("`{keyword}`"), found)),
        }
    }

    /// The rest of the line up to any brace, since names may hold spaces and colons.
    pub fn name(&mut self) -> &'a str {
        let name;
        (name, self.rest) = self.rest.split_at(self.rest.find(['\n', '{']).unwrap_or(self.rest.len()));
        name.trim()
    }

    pub fn count(&mut self, what: &str) -> Result<usize> {
        let word = self.word();
        word.and_then(|word| word.parse().ok()).ok_or_else(|| self.unexpected(what, word))
    }

    pub fn number(&mut self) -> Result<f32> {
        let word = self.word();
        word.map_or_else(|| Err(self.unexpected("a number", None)), |word| self.parse_number(word))
    }

    pub fn parse_number(&self, word: &str) -> Result<f32> {
        match word.parse::<f32>() {
            Ok(number) if number.abs() <= MAX_NUMBER => Ok(number),
            Ok(_) => Err(self.unexpected("a finite number below a billion", Some(word))),
            Err(_) if word.contains(',') => {
                Err(self.unexpected("a number with a decimal point and no commas", Some(word)))
            }
            Err(_) => Err(self.unexpected("a number", Some(word))),
        }
    }
}
