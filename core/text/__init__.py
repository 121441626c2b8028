"""Words and names, whatever they come from: splitting, folding, stemming, stop words and near matches."""
