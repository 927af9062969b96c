//! Interned text.

use std::fmt;
use std::ops::Deref;

use internment::Intern;

/// Text that is kept once for the life of the process, so that it is copied and compared as one pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(Intern<String>);

impl Name {
    pub fn as_str(self) -> &'static str {
        self.0.as_ref()
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self(Intern::from_ref(text))
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, text: &&str) -> bool {
        self.as_str() == *text
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(out)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(out)
    }
}
