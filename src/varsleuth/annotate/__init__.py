"""What is known of each allele: its consequence, frequency and published scores."""
