template:
  bootstrap: 5

reference:
  - title: Overview
    contents: [hetpca-package]
  - title: Fit
    desc: PCA on your own data, with gaps and unequal noise.
    contents:
      - hetpca
      - hetpca_choices
      - hetpca_input
      - hetpca_families
      - hetpca_counts
      - hetpca_weights
      - hetpca_time
      - hetpca_genotypes
      - hetpca_tables
      - hetpca_fields
      - large_data
      - hetpca_cells
      - hetpca_rotate
      - hetpca_align
      - coef.hetpca
      - update.hetpca
      - predict.hetpca
      - hetpca_impute
      - hetpca_denoise
      - hetpca_correct
      - summary.hetpca
      - tidy.hetpca
      - autoplot.hetpca
      - as_factoextra
      - step_hetpca
  - title: Judge
    desc: How many components there are, and how right each one is.
    contents:
      - hetpca_report
      - hetpca_check
      - hetpca_outliers
      - hetpca_rank
      - hetpca_reliability
      - hetpca_loadings
      - hetpca_associate
      - plot_judgements
      - plot_outliers
  - title: Plan
    desc: What data to collect next.
    contents: [hetpca_forecast, hetpca_plan, hetpca_compare, hetpca_budget, plot_plans]
  - title: Predict and simulate
    desc: Recovery by theory, and its check.
    contents: [hetpca_predict, hetpca_sim, missing_pca_curve, hetpca_data, hetpca_explore, plot_sweeps]

articles:
  - title: Guides
    navbar: ~
    contents: [hetpca, mixed-tables, counts, series, genotypes, several-tables, messy-data, unequal-noise, missing-data, planning, methods]
