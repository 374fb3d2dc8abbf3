//! Pictures that any number of textures can share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;

/// An image file's bytes, still encoded. A clone shares them; two images are equal if one is a
/// clone of the other.
#[derive(Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "Encoded", from = "Encoded")
)]
pub struct Image(Arc<(u64, Encoded)>);

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Encoded {
    media_type: String,
    bytes: Bytes,
}

impl Image {
    /// An image with a media type such as `image/png`. The bytes are not looked at, and not copied.
    pub fn new(media_type: &str, bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        Encoded { media_type: media_type.into(), bytes: Bytes::from_owner(bytes) }.into()
    }

    /// A number that this image and its clones alone have while the program runs. Key a renderer's
    /// textures by it.
    pub fn id(&self) -> u64 {
        self.0.0
    }

    /// What the bytes are, such as `image/png`.
    pub fn media_type(&self) -> &str {
        &self.0.1.media_type
    }

    /// The bytes of the file.
    pub fn bytes(&self) -> &[u8] {
        &self.0.1.bytes
    }
}

impl AsRef<[u8]> for Image {
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

impl From<Encoded> for Image {
    fn from(encoded: Encoded) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self(Arc::new((NEXT_ID.fetch_add(1, Relaxed), encoded)))
    }
}

impl From<Image> for Encoded {
    fn from(image: Image) -> Self {
        image.0.1.clone()
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Image {}: {} bytes of {:?}", self.id(), self.bytes().len(), self.media_type())
    }
}
