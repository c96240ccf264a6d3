//! A tokeniser for VPD and X, two text formats made of words, braces and comments.

use std::borrow::Cow;

use glam::Vec3;

use super::{Error, Result};
use crate::model::limits;

/// Shift-JIS, as MMD writes, unless the file starts with a byte order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::SHIFT_JIS.decode(bytes).0
}

pub struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text }
    }

    /// An error on the line of the latest token.
    pub fn error(&self, problem: impl Into<String>) -> Error {
        let read = self.text[..self.text.len() - self.rest.len()].trim_end();
        Error::Text { line: 1 + read.matches('\n').count(), problem: problem.into() }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// The rest of the line, without its comment and the spaces around it.
    pub fn line(&mut self) -> &'a str {
        let line = self.take(self.rest.find(['\r', '\n']).unwrap_or(self.rest.len()));
        line.split("//").next().unwrap_or(line).trim()
    }

    /// A brace, a word, or a string with its opening quote. Commas and semicolons count as space.
    pub fn next(&mut self) -> Option<&'a str> {
        let is_space = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '\0' | '\x1a');
        loop {
            self.rest = self.rest.trim_start_matches(is_space);
            if !self.rest.starts_with("//") && !self.rest.starts_with('#') {
                break;
            }
            self.line();
        }
        let length = match self.rest.chars().next()? {
            '{' | '}' => 1,
            '"' => self.rest[1..].find('"').map_or(self.rest.len(), |end| end + 2),
            _ => self.rest.find(|c| is_space(c) || c == '{' || c == '}').unwrap_or(self.rest.len()),
        };
        let token = self.take(length);
        Some(token.strip_suffix('"').filter(|string| !string.is_empty()).unwrap_or(token))
    }

    pub fn required(&mut self, what: &str) -> Result<&'a str> {
        self.next().ok_or_else(|| self.error(format!("the file ends where {what} should be")))
    }

    fn parse<T>(&mut self, what: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let token = self.required(what)?;
        parse(token).ok_or_else(|| self.error(format!("expected {what}, found \"{token:.40}\"")))
    }

    pub fn expect(&mut self, wanted: &str) -> Result<()> {
        self.parse(wanted, |token| (token == wanted).then_some(()))
    }

    pub fn number(&mut self) -> Result<f32> {
        self.parse("a number", |token| token.parse().ok().filter(|value: &f32| value.abs() <= limits::MAGNITUDE))
    }

    pub fn vector(&mut self) -> Result<Vec3> {
        Ok(Vec3::new(self.number()?, self.number()?, self.number()?))
    }

    pub fn below(&mut self, limit: usize) -> Result<usize> {
        match self.parse("a whole number", |token| token.parse().ok())? {
            value if value < limit => Ok(value),
            value => Err(self.error(format!("{value} is out of range: it must be below {limit}"))),
        }
    }

    /// A count of at most `limit`, then that many records.
    pub fn list<T>(&mut self, limit: usize, mut record: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.below(limit + 1)?).map(|_| record(self)).collect()
    }
}
