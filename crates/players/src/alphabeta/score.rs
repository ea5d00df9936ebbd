//! Scores, and the windows within which they are sought.

/// An estimate of a position's value, and bounds between which the true value is proved to lie.
#[derive(Clone, Copy, Debug)]
pub struct BoundedScore {
    pub value: f32,
    pub low: f32,
    pub high: f32,
    /// The role can force an ending worth `low` within this many steps, unless that bound holds anyway.
    pub low_steps: u16,
    /// The same for the others, and `high`.
    pub high_steps: u16,
}

impl BoundedScore {
    pub fn exactly(value: f32) -> Self {
        Self { value, ..Self::between(value, value) }
    }

    /// With no estimate yet, and bounds that need no play.
    pub fn between(low: f32, high: f32) -> Self {
        Self { value: 0.0, low, high, low_steps: 0, high_steps: 0 }
    }

    pub fn one_step_earlier(self) -> Self {
        Self {
            low_steps: self.low_steps.saturating_add(1),
            high_steps: self.high_steps.saturating_add(1),
            ..self
        }
    }

    /// Takes the other's lower bound if that is higher, or as high and reached sooner.
    pub fn raise_low(&mut self, other: Self) {
        if other.low > self.low || (other.low == self.low && other.low_steps < self.low_steps) {
            self.low = other.low;
            self.low_steps = other.low_steps;
        }
    }

    /// Keeps the tighter bounds of two scores for the same position.
    pub fn tightened_by(mut self, other: Self) -> Self {
        self.raise_low(other);
        let mut negated = self.negated_if(true);
        negated.raise_low(other.negated_if(true));
        negated.negated_if(true)
    }

    pub fn is_exact(self) -> bool {
        self.low >= self.high
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        if !is_negated {
            return self;
        }
        Self {
            value: -self.value,
            low: -self.high,
            high: -self.low,
            low_steps: self.high_steps,
            high_steps: self.low_steps,
        }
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
