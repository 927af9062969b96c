//! The YAML fields of a machine function, kept as text so that they print back unchanged.

use yaml_rust2::{Yaml, YamlLoader};

#[derive(Debug, Clone, Default)]
pub struct Header {
    pub(super) fields: Vec<Field>,
}

/// One top-level key. The entries of `registers` and the lines of `body` live in the function instead.
#[derive(Debug, Clone)]
pub(super) struct Field {
    pub key: String,
    /// Everything after the colon, with the nested lines and the last line break.
    pub text: String,
}

impl Header {
    /// The text of a top-level field, from its colon to its last line break.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.fields.iter().find(|field| field.key == key).map(|field| field.text.as_str())
    }

    pub fn text_mut(&mut self, key: &str) -> Option<&mut String> {
        self.fields.iter_mut().find(|field| field.key == key).map(|field| &mut field.text)
    }

    /// The value of a top-level field. Indexing what is absent or malformed gives `Yaml::BadValue`.
    pub fn value(&self, key: &str) -> Yaml {
        let documents = self.text(key).and_then(|text| YamlLoader::load_from_str(&format!("value:{text}")).ok());
        documents.and_then(|mut documents| documents.pop()).map_or(Yaml::BadValue, |document| document["value"].clone())
    }
}
