export module oven:timer;
export namespace oven { void Ring(); }
