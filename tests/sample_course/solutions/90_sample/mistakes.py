from autograder.catalogue import right, wrong

CATALOGUE = {
    "two_heads": [
        wrong("added_the_chances", "Both must happen: adding gives too much.", {"*": "+"}),
        right("as_a_fraction", "from fractions import Fraction\ntwo_heads = Fraction(9, 100)"),
    ],
    "softplus": [
        wrong("flipped_the_exponent", "Look at the sign in the exponent.", {"exp(z)": "exp(-z)"}),
        wrong("used_base_ten", "The logarithm is the natural one.", {"np.log(": "np.log10("}),
        right("logaddexp", {"np.log(1 + np.exp(z))": "np.logaddexp(0, z)"}),
    ],
    "row_totals": [wrong("summed_columns", "It sums each column.", {"axis=1": "axis=0"})],
    "slope": [
        wrong("kept_the_power", "The power drops by one.", {"u**2": "u**3"}),
        right("as_a_product", {"u**2": "u * u"}),
    ],
    "error_gradient": [
        wrong(
            "penalised_the_first_weight",
            "Should the first weight be penalised?",
            {"gradient[1:] += lam / len(X) * w[1:]": "gradient += lam / len(X) * w"},
        ),
        wrong("forgot_the_mean", "The cost is a mean.", {"- y) / len(X)": "- y)"}),
    ],
    "twice": [wrong("applied_it_once", "It applies f only once.", {"f(f(x))": "f(x)"})],
}
