/* For Linux, which needs only the names that cuda_api.h declares. */
