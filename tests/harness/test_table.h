/* A private table of the mock driver alone: its size, a function of 12 arguments, NULL, and a number. */

#define TABLE_MOCK_DRIVER                                                                                    \
    {                                                                                                        \
        "only for testing"                                                                                   \
    }
#define TEST_TABLE_NUMBER 0x1234
