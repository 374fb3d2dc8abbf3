//! A file's JSON. The items of its lists stay text until they are asked for.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use serde::Deserializer;
use serde::de::{DeserializeOwned, DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::container::VERSION_1;
use super::report::Notes;
use crate::error::invalid;
use crate::json::{self, DUPLICATE_KEY, Lenient, Object};
use crate::list::{List, Lists};
use crate::options::Budget;
use crate::{GltfError, MAX_BYTES, MAX_NODES};

/// How many characters an error quotes.
const QUOTED: usize = 16;

pub struct Document {
    text: String,
    /// Where each item of the root's own lists is in the text.
    spans: Lists<Vec<Range<u32>>>,
    /// All other members of the root.
    pub root: Value,
}

impl Document {
    pub fn parse(text: String, nodes: Budget, notes: &mut Notes) -> Result<Self, GltfError> {
        Budget::new(MAX_BYTES, "bytes").allows(text.len() as u64, "the JSON")?;
        let (repairs, refusal) = (RefCell::new(BTreeSet::new()), RefCell::new(None));
        let repaired = |repair| _ = repairs.borrow_mut().insert(repair);
        let mut parser = serde_json::Deserializer::from_str(&text);
        let (root, spans) = parser
            .deserialize_map(Root { text: &text, nodes, repaired: &repaired, refusal: &refusal })
            .and_then(|parsed| parser.end().map(|()| parsed))
            .map_err(|error| refusal.take().unwrap_or_else(|| syntax_error(&text, &error)))?;
        repairs.take().into_iter().for_each(|repair| notes.repaired("the JSON", repair));
        let document = Self { text, spans, root: root.into() };
        document.check_version()?;
        Ok(document)
    }

    fn check_version(&self) -> Result<(), GltfError> {
        let version = |key| match &self.root["asset"][key] {
            Value::String(text) => Some(text.trim().to_owned()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        let stated = version("version")
            .ok_or_else(|| invalid("asset.version", "it is missing, so this JSON is not glTF 2"))?;
        match (stated.split('.').next(), version("minVersion")) {
            (Some("2"), Some(least)) if least.parse().is_ok_and(|least: f32| least > 2.0) => Err(
                invalid("asset.minVersion", format!("it needs glTF {least}, and only 2.0 is read")),
            ),
            (Some("2"), _) => Ok(()),
            (Some("1"), _) => Err(invalid("asset.version", VERSION_1)),
            _ => Err(invalid("asset.version", format!("it is {stated:?}, and only 2 is read"))),
        }
    }

    pub fn len(&self, list: List) -> usize {
        self.held_by_extension(list).map_or(self.spans[list].len(), <[_]>::len)
    }

    fn held_by_extension(&self, list: List) -> Option<&[Value]> {
        Some(json::items(&self.root["extensions"][list.extension()?][list.name()]))
    }

    /// An item that the list has.
    pub fn value(&self, list: List, index: usize, notes: &mut Notes) -> Result<Value, GltfError> {
        if let Some(items) = self.held_by_extension(list) {
            return Ok(items[index].clone());
        }
        let (notes, Range { start, end }) = (RefCell::new(notes), self.spans[list][index].clone());
        Lenient::new(&|repair| notes.borrow_mut().repaired(list.name(), repair))
            .parse(&self.text[start as usize..end as usize])
            .map_err(|error| invalid(list.at(index), format!("{error} of its own text")))
    }

    /// Each item of a list, as one of our types.
    pub fn all<T: DeserializeOwned>(
        &self,
        list: List,
        notes: &mut Notes,
    ) -> impl Iterator<Item = Result<T, GltfError>> {
        (0..self.len(list))
            .map(move |index| json::typed(self.value(list, index, notes)?, list.at(index)))
    }

    /// The names in `extensionsUsed` or `extensionsRequired`.
    pub fn extension_names(&self, key: &str) -> impl Iterator<Item = &str> {
        json::items(&self.root[key]).iter().filter_map(Value::as_str)
    }
}

/// Quotes the text at the fault, which so shows a `NaN`, a comment or whatever JSON lacks.
fn syntax_error(text: &str, error: &serde_json::Error) -> GltfError {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
    match rest.chars().take(QUOTED).collect::<String>() {
        found if error.is_syntax() => {
            invalid("the JSON", format!("{error}, where it has {found:?}"))
        }
        _ => invalid("the JSON", error),
    }
}

#[derive(Clone, Copy)]
struct Root<'a> {
    text: &'a str,
    nodes: Budget,
    repaired: &'a dyn Fn(&'static str),
    /// Why parsing was stopped, where the parser's own error cannot say it.
    refusal: &'a RefCell<Option<GltfError>>,
}

impl Root<'_> {
    fn refuse<E: Error>(&self, error: GltfError) -> E {
        self.refusal.replace(Some(error));
        E::custom("refused")
    }
}

impl<'de> Visitor<'de> for Root<'_> {
    type Value = (Object, Lists<Vec<Range<u32>>>);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a glTF document")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let (mut root, mut spans) = Self::Value::default();
        while let Some(key) = members.next_key::<String>()? {
            match List::ALL.into_iter().find(|it| it.extension().is_none() && it.name() == key) {
                Some(list) => {
                    if !spans[list].is_empty() {
                        (self.repaired)(DUPLICATE_KEY);
                    }
                    spans[list] = members.next_value_seed(Spans(self, list))?;
                }
                None => Lenient::new(self.repaired).member(key, &mut members, &mut root)?,
            }
        }
        Ok((root, spans))
    }
}

/// Finds the items of one list.
struct Spans<'a>(Root<'a>, List);

impl<'de> DeserializeSeed<'de> for Spans<'_> {
    type Value = Vec<Range<u32>>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Spans<'_> {
    type Value = Vec<Range<u32>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a list of {}", self.1.name())
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }

    fn visit_map<A: MapAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
        let problem = "it is an object, as in glTF 1, and only glTF 2 is read";
        Err(self.0.refuse(invalid(self.1.name(), problem)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let Self(root, list) = self;
        let mut budget =
            if list == List::Nodes { root.nodes } else { Budget::new(MAX_NODES as u64, "items") };
        let mut spans = Vec::new();
        while let Some(item) = items.next_element::<&RawValue>()? {
            budget.spend(1, list.name()).map_err(|error| root.refuse(error))?;
            let start = item.get().as_ptr().addr() - root.text.as_ptr().addr();
            spans.push(start as u32..(start + item.get().len()) as u32);
        }
        Ok(spans)
    }
}
