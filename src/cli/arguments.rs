//! llc's arguments, grouped into flags and inputs.

use std::ffi::{OsStr, OsString};

use super::split_flag;

#[derive(Clone, Debug)]
struct Flag {
    name: String,
    value: Option<OsString>,
    /// As the user spelled it, in one word or two.
    words: Vec<OsString>,
}

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    flags: Vec<Flag>,
    pub inputs: Vec<OsString>,
}

impl Arguments {
    /// `takes_value` says which flags consume the next word when they have no `=`.
    /// Gives nothing if the last flag lacks its value.
    pub fn parse(words: &[OsString], takes_value: impl Fn(&str) -> bool) -> Option<Self> {
        let mut arguments = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if word == "--" {
                arguments.inputs.extend(words.by_ref().cloned());
            } else if let Some((name, value)) = split_flag(word) {
                let mut flag = Flag { name, value, words: vec![word.clone()] };
                if let Some(level) = flag.name.strip_prefix('O').filter(|level| level.len() == 1) {
                    flag.value = Some(level.into());
                    flag.name = "O".into();
                } else if flag.value.is_none() && takes_value(&flag.name) {
                    flag.value = Some(words.next()?.clone());
                    flag.words.extend(flag.value.clone());
                }
                arguments.flags.push(flag);
            } else {
                arguments.inputs.push(word.clone());
            }
        }
        Some(arguments)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.flags.iter().map(|flag| flag.name.as_str())
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &OsStr> {
        self.flags.iter().filter(move |flag| flag.name == name).filter_map(|flag| flag.value.as_deref())
    }

    /// The last value of a flag. An empty one means the default to llc, so it counts as none.
    pub fn value(&self, name: &str) -> Option<&OsStr> {
        self.flags.iter().rfind(|flag| flag.name == name)?.value.as_deref().filter(|value| !value.is_empty())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.value(name)?.to_str()
    }

    /// The last setting of a boolean flag.
    pub fn switch(&self, name: &str) -> Option<bool> {
        let is_off = matches!(self.text(name), Some("0" | "false" | "False" | "FALSE"));
        self.names().any(|other| other == name).then_some(!is_off)
    }

    pub fn remove(&mut self, name: &str) {
        self.flags.retain(|flag| flag.name != name);
    }

    /// Gives a flag a new value wherever it stands, so that llc still sees a repetition that it would refuse.
    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        let mut word = OsString::from(format!("-{name}="));
        word.push(&value);
        let new = Flag { name: name.into(), value: Some(value.as_ref().into()), words: vec![word] };
        if !self.names().any(|other| other == name) {
            self.flags.push(new.clone());
        }
        self.flags.iter_mut().filter(|flag| flag.name == name).for_each(|flag| flag.clone_from(&new));
    }

    pub fn to_words(&self) -> Vec<OsString> {
        let flags = self.flags.iter().flat_map(|flag| &flag.words).cloned();
        flags.chain(["--".into()]).chain(self.inputs.iter().cloned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<Arguments> {
        let words: Vec<OsString> = line.split(' ').map(Into::into).collect();
        Arguments::parse(&words, |name| ["mcpu", "o", "O"].contains(&name))
    }

    #[test]
    fn every_spelling_gives_the_same_value() {
        for line in ["-O3", "-O=3", "--O 3", "-O1 -O3"] {
            assert_eq!(parse(line).unwrap().text("O"), Some("3"), "{line}");
        }
    }

    #[test]
    fn values_and_words_after_two_dashes_are_not_flags() {
        let arguments = parse("-o -mcpu -global-isel a.ll -- -b.ll").unwrap();
        assert_eq!(arguments.text("o"), Some("-mcpu"));
        assert_eq!(arguments.switch("global-isel"), Some(true));
        assert_eq!(arguments.inputs, ["a.ll", "-b.ll"]);
    }

    #[test]
    fn a_missing_value_is_refused() {
        assert!(parse("a.ll -mcpu").is_none());
    }
}
