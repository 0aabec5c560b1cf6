//! A blend of clipped linear functions, in as many coordinates as it has features and clipped points.

use stabilab_linalg::{
    Matrix, combine_rows, dot, greater, max_abs, orthonormal_span, product, vectorised,
};

/// Whether these weights, one row a member, are a smaller form than the predictions at `points`.
pub(super) fn are_few(weights: &Matrix, points: usize) -> bool {
    2 * weights.columns() <= weights.rows().min(points)
}

#[derive(Debug, Default)]
pub(super) struct Factored {
    largest: Vec<f64>,
    clipped: Vec<usize>,
    mean: Vec<f64>,
    /// The weights less their mean, and those in the frame.
    centred: Matrix,
    turned: Matrix,
}

impl Factored {
    /// Writes the members' mean prediction as `offsets`, and what is left of the basis as `reduced`,
    /// in the orthonormal frame that it returns. `None` if too many points are clipped to gain.
    pub(super) fn reduce(
        &mut self,
        basis: &Matrix,
        [weights, features]: [&Matrix; 2],
        offsets: &mut Vec<f64>,
        reduced: &mut Matrix,
    ) -> Option<Matrix> {
        let k = weights.rows();
        let d = weights.columns();
        self.find_clipped(basis);
        let Self { clipped, mean, centred, turned, .. } = self;
        if 4 * (d + clipped.len()) > 3 * k {
            return None;
        }

        combine_rows(&vec![1.0 / k as f64; k], weights, mean);
        combine_rows(mean, features, offsets);
        for &j in &*clipped {
            offsets[j] = (0..k).map(|i| basis[(i, j)]).sum::<f64>() / k as f64;
        }

        centred.reshape(k, d);
        for i in 0..k {
            let differences = weights.row(i).iter().zip(&*mean).map(|(weight, mean)| weight - mean);
            centred.row_mut(i).iter_mut().zip(differences).for_each(|(own, given)| *own = given);
        }

        // Each feature spans what its weights do at its largest size, so that scales do not matter.
        let sizes: Vec<f64> = (0..d).map(|f| max_abs(features.row(f))).collect();
        let spanning = Matrix::from_fn(d + clipped.len(), k, |f, i| match f.checked_sub(d) {
            None => centred[(i, f)] * sizes[f],
            Some(place) => basis[(i, clipped[place])] - offsets[clipped[place]],
        });
        let frame = orthonormal_span(spanning.clone());
        product(&frame, centred, turned);
        product(turned, features, reduced);
        for (&j, place) in clipped.iter().zip(d..) {
            (0..frame.rows())
                .for_each(|r| reduced[(r, j)] = dot(frame.row(r), spanning.row(place)));
        }
        Some(frame)
    }

    /// Lists the points at which some member is ±1.
    fn find_clipped(&mut self, basis: &Matrix) {
        self.largest.clear();
        self.largest.resize(basis.columns(), 0.0);
        vectorised(
            #[inline(always)]
            || {
                for top in (0..basis.rows()).step_by(4) {
                    let [a, b, c, d] =
                        [0, 1, 2, 3].map(|i| basis.row((top + i).min(basis.rows() - 1)));
                    for (most, (((a, b), c), d)) in
                        self.largest.iter_mut().zip(a.iter().zip(b).zip(c).zip(d))
                    {
                        *most = greater(
                            greater(greater(a.abs(), b.abs()), greater(c.abs(), d.abs())),
                            *most,
                        );
                    }
                }
            },
        );

        self.clipped.clear();
        self.clipped.extend((0..basis.columns()).filter(|&j| self.largest[j] >= 1.0));
    }
}
