"""DeepPVP (Boudellioua et al. 2019): its 67 features, its network and its forest."""
