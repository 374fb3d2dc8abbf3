//! Finds the keys around a time, with no cursor to keep and next to no branch.

/// With this many buckets for each key, few of them hold more than two.
const BUCKETS_PER_KEY: usize = 2;

/// Key times, cut into buckets of equal length.
#[derive(Debug)]
pub(super) struct Timeline {
    times: Box<[f32]>,
    /// For each bucket, the last key of an earlier one, or the first of all.
    starts: Box<[u32]>,
    first: f32,
    last: f32,
    buckets_per_second: f32,
}

pub(super) enum Place {
    Key(usize),
    /// `share` of the way from `key` to the next, which comes `span` seconds later.
    Between {
        key: usize,
        share: f32,
        span: f32,
    },
}

impl Timeline {
    /// `times` must be finite, in order, and at least one.
    pub fn new(times: &[f32]) -> Self {
        let (first, last) = (times[0], times[times.len() - 1]);
        let buckets = times.len() * BUCKETS_PER_KEY;
        let mut timeline = Self {
            times: times.into(),
            starts: vec![0; buckets].into(),
            first,
            last,
            buckets_per_second: (buckets as f32 / (last - first)).min(f32::MAX),
        };
        let mut key = 0;
        for bucket in 0..buckets {
            while times.get(key + 1).is_some_and(|&next| timeline.bucket(next) < bucket) {
                key += 1;
            }
            timeline.starts[bucket] = key as u32;
        }
        timeline
    }

    /// Never lower for a later time, however it rounds.
    #[inline(always)]
    fn bucket(&self, time: f32) -> usize {
        let bucket = ((time - self.first) * self.buckets_per_second) as u32;
        (bucket as usize).min(self.starts.len() - 1)
    }

    /// Of keys with equal times, the last one counts. NaN is before all keys.
    #[inline(always)]
    pub fn locate(&self, time: f32) -> Place {
        let times = &*self.times;
        if !(self.first..self.last).contains(&time) {
            return Place::Key(if time >= self.last { times.len() - 1 } else { 0 });
        }
        let mut key = self.starts[self.bucket(time)] as usize;
        key += usize::from(times[key + 1] <= time);
        key += usize::from(times[key + 1] <= time);
        if times[key + 1] <= time {
            std::hint::cold_path();
            key += times[key + 1..].partition_point(|&next| next <= time);
        }
        let (from, span) = (times[key], times[key + 1] - times[key]);
        if time == from {
            return Place::Key(key);
        }
        Place::Between { key, share: (time - from) / span, span }
    }
}
