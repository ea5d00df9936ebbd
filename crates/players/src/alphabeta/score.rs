//! Scores, and the windows within which they are sought.

/// An estimate of a position's value, and bounds between which the true value is proved to lie.
#[derive(Clone, Copy, Debug)]
pub struct BoundedScore {
    pub value: f32,
    pub low: f32,
    pub high: f32,
}

impl BoundedScore {
    pub fn exactly(value: f32) -> Self {
        Self { value, low: value, high: value }
    }

    pub fn is_exact(self) -> bool {
        self.low >= self.high
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self { value: -self.value, low: -self.high, high: -self.low } } else { self }
    }

    /// The window of all the values that are still possible.
    pub fn window(self) -> Window {
        Window { alpha: self.low, beta: self.high }
    }
}

/// A search need only tell apart the values that lie strictly between these.
#[derive(Clone, Copy)]
pub struct Window {
    pub alpha: f32,
    pub beta: f32,
}

impl Window {
    /// The null window that asks only whether a value is above `alpha`.
    pub fn just_above(alpha: f32) -> Self {
        Self { alpha, beta: alpha.next_up() }
    }

    /// The null window that asks only whether a value is below `beta`.
    pub fn just_below(beta: f32) -> Self {
        Self { alpha: beta.next_down(), beta }
    }

    pub fn is_wider_than_null(self) -> bool {
        self.alpha.next_up() < self.beta
    }

    pub fn contains(self, value: f32) -> bool {
        value > self.alpha && value < self.beta
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self { alpha: -self.beta, beta: -self.alpha } } else { self }
    }
}
