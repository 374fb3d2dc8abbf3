//! Why a call failed, and the limits.

use bevy_ecs::entity::Entity;
use bevy_orrery_transform::NodeError;

use crate::switch::Lod;

/// How deeply uses of shared subtrees may nest.
pub const MAX_NESTING: usize = 256;
/// The most occurrences, of shapes, strokes, lights and uses together, that a draw list expands, or that a
/// query of a volume or of pixels does.
pub const MAX_DRAWN: usize = 1 << 24;
/// The most occurrences of uses that one pick, one search for the nearest shapes, or one exact box
/// looks into.
pub const MAX_SEARCHED: usize = 1 << 20;

/// Why a call of this crate failed. An edit that fails changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A fault in the hierarchy or a pose.
    #[error(transparent)]
    Node(#[from] NodeError),
    /// The entity is not in the subtree that the path so far leads to.
    #[error("the path does not lead to {0}: a path names each use on the way, outermost first")]
    BrokenPath(Entity),
    /// The shared subtree would come to hold a use of itself.
    #[error("{0} cannot use this shared subtree, which would then contain itself")]
    UseCycle(Entity),
    /// Uses nest more deeply than [`MAX_NESTING`].
    #[error("uses of shared subtrees nest more than {MAX_NESTING} deep")]
    TooDeep,
    /// The call would have to expand more occurrences than this limit.
    #[error("shared subtrees expand to more than {0} occurrences")]
    TooManyOccurrences(usize),
    /// The entity has no `Camera`.
    #[error("the entity {0} is not a camera")]
    NotACamera(Entity),
    /// There is no `ActiveCamera` resource.
    #[error("no camera is active")]
    NoActiveCamera,
    /// A number of the camera, its pose or the window makes no view.
    #[error("the camera makes no view: {0}")]
    BadCamera(&'static str),
    /// The entity has no `Use`, or what it uses is shared no more.
    #[error("the entity {0} is not a use of a shared subtree")]
    NotAUse(Entity),
    /// The edit would give a child to this node, whose `Switch` or `Lod` would then choose another.
    #[error(
        "{0} chooses among its children, so what it uses cannot become one: put the use on a node of its own"
    )]
    ChoosesChildren(Entity),
    /// This argument has a NaN or an infinity.
    #[error("the {0} is not finite")]
    NotFinite(&'static str),
    /// This argument is below zero. For a box, its least corner is beyond its greatest.
    #[error("the {0} is negative")]
    Negative(&'static str),

    /// A mesh has no triangles.
    #[error("a mesh needs at least one triangle")]
    EmptyMesh,
    /// A triangle names a vertex that is not there.
    #[error("triangle {triangle} names vertex {vertex}, but there are {vertices}")]
    BadIndex {
        /// The triangle's position in the list.
        triangle: usize,
        /// The index that it holds.
        vertex: u32,
        /// How many positions there are.
        vertices: usize,
    },
    /// The position or the normal of this vertex has a NaN or an infinity.
    #[error("vertex {0} is not finite")]
    BadVertex(usize),
    /// A list has not one element for each vertex, or for each joint.
    #[error("there are {found} {what}, but {expected} are needed")]
    WrongCount {
        /// What the list holds, such as `"normals"`.
        what: &'static str,
        /// How many it holds.
        found: usize,
        /// How many vertices or joints there are.
        expected: usize,
    },
    /// The bytes of an attribute are not whole elements of its format, or the format has no such width.
    #[error("the bytes of an attribute do not fit its format")]
    AttributeFormat,
    /// The indices of points or lines have this fault.
    #[error("the indices make no points or lines: {0}")]
    BadStrokes(&'static str),
    /// The entity has neither a `Shape` nor `Strokes`.
    #[error("the entity {0} has no vertices")]
    NoVertices(Entity),

    /// The inverse bind matrix of this joint has a NaN or an infinity.
    #[error("the inverse bind matrix of joint {0} is not finite")]
    BadInverseBind(usize),
    /// A vertex has a weight for a joint that the skin lacks.
    #[error("vertex {vertex} follows joint {joint}, but the skin has {joints} joints")]
    JointOutOfRange {
        /// The first such vertex.
        vertex: usize,
        /// The index that it holds, or `u32::MAX` if that is negative or not whole.
        joint: u32,
        /// How many joints the skin has.
        joints: usize,
    },

    /// The limit of a `Lod` at this position is negative or not finite.
    #[error("limit {0} of the levels of detail is negative or not finite")]
    BadLimit(usize),
    /// The limit of a `Lod` at this position is for a finer level than the one before it.
    #[error("limit {0} of the levels of detail is out of order: distances rise, and sizes fall")]
    UnsortedLimit(usize),
    /// A `Lod` has more levels than [`Lod::MAX_LEVELS`].
    #[error("there are more than {} levels of detail", Lod::MAX_LEVELS)]
    TooManyLevels,
    /// The diameter of a `Lod` is not finite and above zero.
    #[error("the diameter of the levels of detail must be finite and above zero")]
    BadDiameter,
}

impl SceneError {
    pub(crate) fn unless_finite(is_finite: bool, argument: &'static str) -> Result<(), Self> {
        if is_finite { Ok(()) } else { Err(Self::NotFinite(argument)) }
    }

    pub(crate) fn unless_radius(radius: f32) -> Result<(), Self> {
        Self::unless_finite(radius.is_finite(), "radius")?;
        if radius < 0.0 { Err(Self::Negative("radius")) } else { Ok(()) }
    }

    pub(crate) fn unless_count(
        what: &'static str,
        found: usize,
        expected: usize,
    ) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::WrongCount { what, found, expected }) }
    }
}

/// Counts down the occurrences that a call may still expand.
pub(crate) struct Budget {
    limit: usize,
    spent: usize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: 0 }
    }

    /// Pays for one occurrence.
    #[inline]
    pub fn spend(&mut self) -> Result<(), SceneError> {
        self.spent += 1;
        if self.spent > self.limit {
            Err(SceneError::TooManyOccurrences(self.limit))
        } else {
            Ok(())
        }
    }
}
